# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Reads the file "bases", and chooses the base from BASE= and KERNEL=.

# Print the version of the kernel whose Makefile is on standard input.
makefile_version() { sed -nE 's/^(VERSION|PATCHLEVEL|SUBLEVEL) = ([0-9]+).*/\2/p' | paste -sd .; }

# Print the version of KERNEL, or nothing if it is no kernel. Others say what is wrong with it.
kernel_version() {
	if [ -d "$KERNEL" ]; then
		cat "$KERNEL/Makefile"
	else
		tar -xOf "$KERNEL" --occurrence --wildcards --no-wildcards-match-slash '*/Makefile'
	fi 2>/dev/null | makefile_version || true
}

# Set "releases" and "bases" to all that are pinned, and "supported" to the bases that have a series.
read_bases() {
	local version suite sha256
	[ -f "$repo/bases" ] || die "$repo/bases is missing"
	declare -gA pin_of=() suite_of=() sha256_of=()
	releases=() bases=() supported=()
	while read -r version suite sha256; do
		[[ "$version $suite $sha256" =~ ^[0-9]+\.[0-9]+\.[0-9]+\ [a-z-]+\ [0-9a-f]{64}$ ]] ||
			die "bases: the line of '$version' must be a version, a suite and a sha256, saved as UTF-8"
		releases+=("$version") suite_of[$version]=$suite sha256_of[$version]=$sha256
		[ -z "${pin_of[${version%.*}]:-}" ] || continue
		[[ ${#bases[@]} != 0 && ! -e $repo/patches/${version%.*}/series ]] || supported+=("${version%.*}")
		bases+=("${version%.*}") pin_of[${version%.*}]=$version
	done < <(plain "$repo/bases" | sed 's/#.*//' | grep -a '\S')
	[ ${#bases[@]} != 0 ] || die "bases lists no release"
}

# Set "base" and its linux_version. Its own patches have names that start with
# "own", and its trees and logs are in base_cache.
choose_base() {
	local found=
	read_bases
	[[ ! ${BASE:-} || ${pin_of[$BASE]:-} ]] || die "cannot use BASE=$BASE: the supported bases are ${supported[*]}"
	if [ "${KERNEL:-}" ]; then
		# A tarball is slow to look into, so the scripts that this one runs are told.
		[[ -f $KERNEL && ${PERF_SERIES_FOUND:-} == *":$KERNEL" ]] || PERF_SERIES_FOUND=$(kernel_version):$KERNEL
		export PERF_SERIES_FOUND
		[[ ! $PERF_SERIES_FOUND =~ ^[0-9]+\.[0-9]+ ]] || found=${BASH_REMATCH[0]}
	fi
	base=${BASE:-${found:-${bases[0]}}}
	[ "${pin_of[$base]:-}" ] || unsupported
	[[ $base = "${found:-$base}" || " ${supported[*]} " != *" $found "* ]] ||
		die "KERNEL= holds Linux $found, which has a series of its own: leave out BASE=$BASE"
	linux_version=${pin_of[$base]} own='' series_file=series base_cache=$cache
	[ "$base" = "${bases[0]}" ] || own=$base/ series_file=patches/$base/series base_cache=$cache/base-$base
}

unsupported() {
	die "there is no series for Linux $base: the supported bases are ${supported[*]}${KERNEL:+.
To try one of them on this kernel all the same, name it: BASE=${bases[0]}}"
}
