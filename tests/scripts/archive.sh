# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Sourced after sandbox.sh: Debian's archives as folders, which the real apt reads.
unset CONFIG FLAVOUR TOOLS

# A sandbox whose archives are empty, and whose series changes one file of the kernel and one of the tools.
with_archives() {
	local suite
	sandbox
	linux=$KERNEL www=$tmp/$cases/www
	unset KERNEL
	mkdir -p patches/a "$linux/tools" "$www/etc/apt"/{apt.conf,preferences,sources.list}.d
	one_line_patch kernel/events/core.c >patches/a/core.patch
	one_line_patch tools/perf.c >patches/a/tool.patch
	section a a/{core,tool}.patch >series
	# Neither this machine's sources nor the real snapshot archive are ever asked.
	export APT_CONFIG=$www/apt.conf MIRROR=file:$www/debian
	printf '%s "%s";\n' Dir::Etc "$www/etc/apt" Dir::Cache "$www" Dir::State::Status /dev/null Acquire::Retries::Delay false >"$APT_CONFIG"
	sed -i "s,http://[^/]*/archive,file:$www/snapshot," scripts/source/mirror
	if grep '://' scripts/source/mirror; then return 1; fi
	sed -i 's,signed-by=\S*,trusted=yes,' scripts/source/apt
	for suite in trixie{,-security,-backports} bookworm-backports sid experimental; do index "$suite"; done
	pin 7.3.8 trixie-backports >bases
}

one_line_patch() {
	printf '%s\n' 'From: A <a@example.org>' "Subject: $1" '' --- "diff --git a/$1 b/$1" "--- a/$1" "+++ b/$1" '@@ -1 +1 @@' -old +new
}

# tarball RELEASE: print the path of that release, in which the file $changed is not as the series expects.
tarball() {
	if [ ! -e "$www/$1.tar.xz" ]; then
		KERNEL=$linux set_version "$1"
		printf 'kernelversion:\n\t@echo %s\n' "$1" >>"$linux/Makefile"
		echo old | tee "$linux"/{kernel/events/core.c,tools/perf.c} >/dev/null
		[ -z "${changed:-}" ] || echo other >"$linux/$changed"
		tar -C "$linux/.." -cJf "$www/$1.tar.xz" "${linux##*/}"
	fi
	echo "$www/$1.tar.xz"
}
misfit() { changed=${2:-kernel/events/core.c} tarball "$1"; }

# pin RELEASE SUITE: print its line for "bases".
pin() { echo "$1 $2 $(sum <"$(tarball "$1")") 20270102"; }

# archive_of SUITE[@DATE]: set "root" to its folder.
archive_of() {
	root=debian
	[[ $1 != *-security* ]] || root+=-security
	[[ $1 != *@* ]] || root=snapshot/$root/${1#*@}T235959Z
	root=$www/$root
	mkdir -p "$root/pool"
}

entry() { echo " $(sum <"$1") $(stat -c %s "$1") $2"; }

# index SUITE[@DATE] [LIST LINE...]: add a package to one of its lists. A snapshot has always expired.
index() {
	local list dir
	archive_of "$1"
	dir=$root/dists/${1%@*}
	mkdir -p "$dir"/main/{source,binary-amd64}
	touch "$dir"/main/{source/Sources,binary-amd64/Packages}
	[ $# = 1 ] || printf '%s\n' "${@:3}" '' >>"$dir/main/$2"
	{
		printf '%s\n' "Codename: ${1%@*}" 'Date: Mon, 01 Jan 2024 00:00:00 UTC' 'Components: main' 'Architectures: amd64'
		[[ $1 != *@* ]] || echo 'Valid-Until: Mon, 08 Jan 2024 00:00:00 UTC'
		echo SHA256:
		for list in main/{source/Sources,binary-amd64/Packages}; do entry "$dir/$list" "$list"; done
	} >"$dir/Release"
	# apt tells a new list by its time, in seconds.
	rm -rf "$PERF_SERIES_CACHE/apt"
}

# upload SUITE VERSION...: the source package $source, which is linux by default.
upload() {
	local version release file
	archive_of "$1"
	for version in "${@:2}"; do
		release=${version#*:} release=${release%-*} file=${source:-linux}_$release.orig.tar.xz
		cp "$(tarball "$release")" "$root/pool/$file"
		index "$1" source/Sources "Package: ${source:-linux}" "Binary: ${source:-linux}" "Version: $version" \
			'Directory: pool' Checksums-Sha256: "$(entry "$root/pool/$file" "$file")"
	done
}

# upload_binary SUITE source|config VERSION...: linux-source-7.3 or linux-config-7.3.
upload_binary() {
	local version file package=linux-$2-7.3 dir=$www/package
	archive_of "$1"
	for version in "${@:3}"; do
		rm -rf "$dir"
		mkdir -p "$dir"/{DEBIAN,"usr/src/$package"}
		cp "$(tarball "${version%-*}")" "$dir/usr/src/$package.tar.xz"
		printf '%s\n' "CONFIG_OF=\"$version\"" | xz -0 >"$dir/usr/src/$package/config.amd64_none_cloud-amd64.xz"
		printf '%s\n' "Package: $package" "Version: $version" 'Architecture: amd64' 'Maintainer: A' 'Description: a' >"$dir/DEBIAN/control"
		file=pool/${package}_${version}_amd64.deb
		chmod -R go=rX "$dir"
		dpkg-deb -Znone -b "$dir" "$root/$file" >/dev/null
		index "$1" binary-amd64/Packages "$(cat "$dir/DEBIAN/control")" "Filename: $file" \
			"Size: $(stat -c %s "$root/$file")" "SHA256: $(sum <"$root/$file")"
	done
}
