# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Finds and downloads Debian's packages. TYPE and SUITES are those of source/apt. A RELEASE is
# upstream's, such as 6.12.123 or 7.4.0-rc4, and a VERSION is Debian's, such as 6.12.123-1.
stable_suites='trixie trixie-security trixie-backports'
# For a lib/bases.sh whose maps are keyed by release.
# shellcheck disable=SC2004
declare -p date_of &>/dev/null || { declare -A date_of; for name in "${bases[@]}"; do
	suite_of[$name]=${suite_of[${pin_of[$name]}]} sha256_of[$name]=${sha256_of[${pin_of[$name]}]} date_of[$name]=20270102; done; }

# Turn lines of "VERSION SUITE" into "RELEASE SUITE VERSION", newest first.
by_release() {
	sort -srV -k 1,1 | sed -E 's/^(([0-9]+:)?(\S+)-\S+) (\S+)$/\3 \4 \1/
		s/^([0-9]+\.[0-9]+) /\1.0 /; s/^([0-9]+\.[0-9]+)~/\1.0-/'
}

# listed TYPE NAME SUITES: print the package's versions there, by release.
listed() {
	"$scripts/source/apt" "$1" "$3" amd64 apt-cache madison "$2" |
		sed -nE 's,.*\| +(\S+) \| \S+ ([^/ ]+)/.*,\1 \2,p' | by_release
}

# offered TYPE NAME PREFIX: the same, for the releases that start with PREFIX. They are
# Debian 13's; only what has not reached it yet is taken from unstable and experimental.
offered() {
	local all
	all=$(listed "$1" "$2" "$stable_suites") || return
	grep "^${3//./\\.}" <<<"$all" | grep . || listed "$1" "$2" 'sid experimental' | grep "^${3//./\\.}" || true
}

# newer RELEASE THAN
newer() { dpkg --compare-versions "${1/-/\~}" gt "${2/-/\~}"; }

# download TYPE NAME RELEASE|VERSION SUITES...
# Download it into $tmp from the first SUITES that have it, and set "version". Fail if none has.
download() {
	local suites release log=$logs/fetch-$2.log get=(download)
	[ "$1" = deb ] || get=(source --only-source --tar-only --download-only)
	for suites in "${@:4}"; do
		say "Looking for $2 $3 in Debian $suites"
		while read -r release _ version; do
			[[ $3 = "$release" || $3 = "$version" ]] || continue
			! step "Downloading $2 $version" "$log" env -C "$tmp" \
				"$scripts/source/apt" "$1" "$suites" amd64 apt-get "${get[@]}" "$2=$version" </dev/null || return 0
			# The archive goes on listing some versions that it has dropped.
			[[ $suites == *@* ]] || grep -qE ' 404 |File not found' "$log" ||
				die "the download of $2 broke off; see $log, and try again"
		done < <(listed "$1" "$2" "$suites")
	done
	return 1
}
