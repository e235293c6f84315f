# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Reads the file "bases", and chooses the base from BASE= and KERNEL=.

# version_of TREE | TARBALL: print its version, such as 7.3.11 or 7.4.0-rc4, or nothing if it is no kernel.
version_of() {
	if [ -d "$1" ]; then
		cat "$1/Makefile"
	else
		tar -xOf "$1" --occurrence --wildcards --no-wildcards-match-slash '*/Makefile'
	fi 2>/dev/null | sed -nE 's/^(VERSION|PATCHLEVEL|SUBLEVEL) = ([0-9]+).*/.\2/p; s/^EXTRAVERSION = (-rc[0-9]+).*/\1/p' |
		paste -sd '' | cut -c2- || true
}

base_of() { cut -d . -f 1,2 <<<"$1"; }

# Set "bases" to those that are pinned, the default first, and fill the *_of arrays.
read_bases() {
	local version suite sha256 date name
	[ -f "$repo/bases" ] || die "$repo/bases is missing"
	declare -gA pin_of=() suite_of=() sha256_of=() date_of=() last_commit_of=()
	bases=()
	while read -r version suite sha256 date; do
		[ "$suite" != retired ] || { last_commit_of[$version]=$sha256; continue; }
		[[ "$version $suite $sha256 $date" =~ ^([0-9]+\.[0-9]+)\.[0-9]+(-rc[0-9]+)?\ [a-z-]+\ [0-9a-f]{64}\ ([0-9]{8})?$ ]] ||
			die "bases: the line of '$version' must be a version, a suite, a sha256 and a date, saved as UTF-8"
		name=${BASH_REMATCH[1]}
		[ -z "${pin_of[$name]:-}" ] || continue
		bases+=("$name") pin_of[$name]=$version suite_of[$name]=$suite sha256_of[$name]=$sha256 date_of[$name]=$date
	done < <(plain "$repo/bases" | sed 's/#.*//' | grep -a '\S')
	[ ${#bases[@]} != 0 ] || die "bases lists no release"
}

# use_base NAME: set "base" and its linux_version. Its own patches have names that start
# with "own", and its trees and logs are in base_cache.
use_base() {
	base=$1 linux_version=${pin_of[$1]:-} own='' series_file=series base_cache=$cache
	[ "$base" = "${bases[0]}" ] || own=$base/ series_file=patches/$base/series base_cache=$cache/base-$base
}

choose_base() {
	local found=''
	read_bases
	if [[ ${KERNEL:-} && ! ${any_kernel:-} ]]; then
		# A tarball is slow to look into, so the scripts that this one runs are told.
		[[ -f $KERNEL && ${PERF_SERIES_FOUND:-} == *":$KERNEL" ]] || PERF_SERIES_FOUND=$(version_of "$KERNEL"):$KERNEL
		export PERF_SERIES_FOUND
		found=$(base_of "${PERF_SERIES_FOUND%%:*}")
	fi
	use_base "${BASE:-${found:-${bases[0]}}}"
	[[ $linux_version || ! ${last_commit_of[$base]:-} ]] ||
		die "Linux $base is at its end of life, and its series is retired. The last commit that has it is ${last_commit_of[$base]}"
	[ "$linux_version" ] || die "there is no series for Linux $base: the supported bases are ${bases[*]}.
To make one: make rebase TO=<release, tarball or git tree>${KERNEL:+
To try another on this kernel as it is: BASE=${bases[0]}}"
	[[ $base = "${found:-$base}" || ! ${pin_of[$found]:-} ]] ||
		die "KERNEL= holds Linux $found, which has a series of its own: leave out BASE=$BASE"
}
