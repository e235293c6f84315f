# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Finds and downloads Debian's packages. TYPE and SUITES are those of source/apt. A RELEASE is
# upstream's, such as 6.12.123 or 7.4.0-rc4, and a VERSION is Debian's, such as 6.12.123-1.
stable_suites='trixie trixie-security trixie-backports' unstable_suites='sid experimental'

# Turn lines of "VERSION SUITE" into "RELEASE SUITE VERSION", newest first.
by_release() {
	sort -srV -k 1,1 | sed -E 's/^(([0-9]+:)?(\S+)-\S+) (\S+)$/\3 \4 \1/
		s/^([0-9]+\.[0-9]+) /\1.0 /; s/^([0-9]+\.[0-9]+)~/\1.0-/'
}
release_of() { by_release <<<"$1 -" | cut -d ' ' -f 1; }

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
	grep "^${3//./\\.}" <<<"$all" | grep . || listed "$1" "$2" "$unstable_suites" | grep "^${3//./\\.}" || true
}

# newer RELEASE THAN
newer() { dpkg --compare-versions "${1/-/\~}" gt "${2/-/\~}"; }

# places_of SUITE DATE: set "places" to the SUITES in which to look for what was pinned so, or not at all.
places_of() {
	places=("$stable_suites" "$unstable_suites")
	[ "${1:-local}" = local ] || places=("$1" "$stable_suites" ${2:+"$1@$2"})
}

# download TYPE NAME RELEASE|VERSION SUITES...
# Download it into $tmp from the first SUITES that have it, and set "version". Fail if none has.
download() {
	local suites release log=$logs/fetch-$2.log get=(download)
	[ "$1" = deb ] || get=(source --only-source --tar-only --download-only)
	for suites in "${@:4}"; do
		say "Looking for $2 $3 in Debian's ${suites// /, }"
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

# Print the versions of a binary package that the cache has, by release.
unpacked() { basename -a "$cache/downloads/$1"_* '' | sed -n "s/^$1_\(.*\)/\1 cache/p" | by_release; }

# kernel_package NAME RELEASE|VERSION
# Set "version", and "dir" to a folder with what that package has in /usr/src. Fail if it cannot be had.
kernel_package() {
	version=$(unpacked "$1" | awk -v wanted="$2" '($1 == wanted || $3 == wanted) && !found++ { print $3 }')
	if [ -z "$version" ]; then
		places_of
		[[ $2 != "$linux_version" && $(release_of "$2") != "$linux_version" ]] ||
			places_of "${suite_of[$base]}" "${date_of[$base]}"
		download deb "$1" "$2" "${places[@]}" || return
		dpkg-deb -x "$tmp/$1"_*.deb "$tmp/deb" || die "cannot unpack $1 $version"
		mv "$tmp/deb/usr/src" "$cache/downloads/$1_$version" || exit
		rm -r "$tmp/deb" "$tmp/$1"_*.deb
	fi
	dir=$cache/downloads/$1_$version
}

# applies TARBALL: whether the series applies exactly. If not, $tmp/misfit says why.
applies() {
	! "$scripts/checks/exact" "$1" >"$tmp/misfit" 2>&1 </dev/null || return 0
	grep -qE 'does not apply|in different places' "$tmp/misfit" || die "cannot try the series on $1: $(cat "$tmp/misfit")"
	return 1
}

# behind RELEASE NEWEST: print how far, in words.
behind() {
	local old=${1##*.} new=${2##*.} count
	count=$((${new%-*} - ${old%-*}))
	case $count in
	0) echo "behind" ;;
	1) echo "1 stable release behind" ;;
	*) echo "$count stable releases behind" ;;
	esac
}
