# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# The architectures, and building and running programs for their guests.

# set_arch NAME: set arch, archdir, triplet, cross (tool prefix), debarch, image and guest_name.
set_arch() {
	case $1 in
	arm64 | aarch64) arch=arm64 cross=aarch64 debarch=arm64 image=Image ;;
	x86_64 | x86) arch=x86_64 cross=x86_64 debarch=amd64 image=bzImage ;;
	riscv | riscv64) arch=riscv cross=riscv64 debarch=riscv64 image=Image ;;
	powerpc | ppc64le) arch=powerpc cross=powerpc64le debarch=ppc64el image=vmlinux ;;
	i386) arch=i386 cross=x86_64 debarch=i386 image=bzImage ;;
	arm) arch=arm cross=arm debarch=armel image=zImage ;;
	s390) arch=s390 cross=s390x debarch=s390x image=bzImage ;;
	*) die "cannot use ARCH=$1: it must be arm64, x86_64, riscv or powerpc" ;;
	esac
	archdir=arch/$arch guest_name=$arch cross+=-linux-gnu-
	[ "$arch" != arm ] || cross=arm-linux-gnueabi-
	[[ $cross != x86* ]] || archdir=arch/x86
	triplet=${cross%-}
	# Only Debian gives the native tools a prefix too.
	if native && ! on_debian; then cross=; fi
	[ "$image" = vmlinux ] || image=$archdir/boot/$image
	[[ $arch != x86_64 || ${MACHINE:-intel} = intel ]] || guest_name+=-$MACHINE
	[ "${SLEEP:-mem}" = mem ] || guest_name+=-$SLEEP
}

# Set "arches" to those that ARCH names, or to the two that are always tested.
read_arches() {
	arches=()
	for arch in ${ARCH:-arm64 x86_64}; do
		set_arch "$arch"
		arches+=("$arch")
	done
}

# Set "suite" to the guest's command for BUSY= and RUNS=, and TIMEOUT to match.
read_suite() {
	suite="BUSY=${BUSY:-0} RUNS=${RUNS:-1} suite"
	export TIMEOUT=${TIMEOUT:-$((2400 * ${RUNS:-1} * (1 + ${BUSY:-0})))}
}

# Whether $arch is this machine's architecture.
native() { [ "${triplet%%-*}" = "$(uname -m)" ]; }

# install_static NAME ROOT: put Debian's static NAME for $arch into /bin of a guest's ROOT.
install_static() {
	local file=$cache/downloads/$1-$arch
	if [ ! -e "$file" ]; then
		# Debian 13 is the first release that has every guest's architecture.
		"$scripts/source/package" trixie "$debarch" "$1-static" "$tmp/deb" ||
			die "to do without Debian's, copy a static $1 for $arch to $file"
		mv "$tmp/deb/usr/bin/$1"* "$file"
	fi
	install -D "$file" "$2/bin/$1"
}

# install_native ROOT PROGRAM...: put this machine's programs into /usr/bin there, with their libraries.
install_native() {
	install -Dt "$1/usr/bin" "${@:2}"
	# ldd fails on those that are scripts.
	{ ldd "${@:2}" 2>/dev/null || true; } | grep -o '/[^ :]*\.so[^ ]*' | sort -u | xargs cp -L --parents -t "$1"
}

# lay_out ROOT COMMAND [FILE | DIRECTORY]...: put what a guest runs into its ROOT.
# A FILE goes to /tests, which is in its PATH; a DIRECTORY is laid over the root.
lay_out() {
	local path
	mkdir -p "$1"/{bin,tests}
	cp "$scripts"/guest/root/* "$scripts/lib/tap.sh" "$1/bin/"
	printf '%s\n' "$2" >"$1/command"
	for path in "${@:3}"; do
		if [ -d "$path" ]; then cp -R "$path/." "$1/"; else cp "$path" "$1/tests/"; fi
	done
	chmod -R a+rX "$1"
}

# link_program TREE PROGRAM SOURCE...: build it for $arch, with the kselftests' helpers.
link_program() {
	install -Dm644 {"$1/include/uapi","$tmp/include"}/linux/perf_event.h
	mkdir -p "${2%/*}"
	"${cross}gcc" -O2 -Wall -Werror -D_GNU_SOURCE= -D__SANE_USERSPACE_TYPES__ -static -pthread \
		-I"$tmp/include" -I"$repo/selftests" -I"$1/tools/testing/selftests" \
		-o "${@:2}" "$repo"/selftests/lib/*.c
}

# guest IMAGE LOG COMMAND FILE...: boot $arch, into a log for "verdict". What may skip
# there is in tests/expected/: the lists of the architecture, the machine, the sleep, the base and what it lacks.
guest() {
	local status=0 name lacks=${lacks:-}
	[ "$arch" = x86_64 ] || lacks+=" not-x86"
	for name in $arch "$arch-${MACHINE:-intel}" "sleep-${SLEEP:-mem}" "$base" "$base-$arch" $lacks; do
		[ ! -e "$repo/tests/expected/$name" ] || { plain "$repo/tests/expected/$name"; echo; }
	done | cat - ${EXPECTED:+"$EXPECTED"} >"${2%.log}.expected"
	step "Testing on $arch" "$2" "$scripts/boot" "$arch" "$1" "${@:3}" || status=$?
	printf '\n@@ qemu %s\n' $status >>"$2"
}
