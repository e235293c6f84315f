# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Sourced after common.sh by the tests of the scripts that handle patches.
unset BASE KERNEL
choose_base
. "$scripts/lib/git.sh"
. "$scripts/lib/tap.sh"
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@localhost
unset FORCE SET TOPIC PATCH OUT SIGNOFF V NOTES REPLIES FILTER ARCH MACHINE SLEEP
tests=${mirrors[selftests]}

# fails TEXT COMMAND...: the command must fail, saying TEXT.
fails() { if "${@:2}" 2>../said; then return 1; fi; cat ../said; grep -qF "$1" ../said; }
is() { diff -u <(printf '%s\n' "${@:2}") <(printf '%s\n' "$1"); }
# commit SUBJECT FILE [BODY]: add the subject to the file.
commit() { mkdir -p "$tree/$(dirname "$2")"; echo "$1" >>"$tree/$2"; kgit add -Af; kgit commit -qm "$1" ${3:+-m "$3"}; }
subjects() { kgit log --reverse --format=%s base..; }
# git renews the time of an object that it finds it already has, even a borrowed one.
state() { find "$@" -type f \( -path '*/.git/objects/*' -print -o -printf '%p %s %T@\n' \) | sort; }

# spares PATH COMMAND...: the command must succeed, and write nothing below PATH.
spares() {
	local before
	before=$(state "$1")
	"${@:2}"
	is "$(state "$1")" "$before"
}

set_version() {
	local parts
	IFS=. read -ra parts <<<"$1"
	printf 'VERSION = %s\nPATCHLEVEL = %s\nSUBLEVEL = %s\n' "${parts[@]}" >"$KERNEL/Makefile"
}

# A copy of the scripts, with spaces in its path, and a kernel next to it.
sandbox() {
	export PERF_SERIES_CACHE=$tmp/$cases/cache KERNEL="$tmp/$cases/my linux"
	mkdir -p "$tmp/$cases/my repo" "$KERNEL/kernel/events" "$KERNEL/$tests"
	set_version "$linux_version"
	echo core >"$KERNEL/kernel/events/core.c"
	echo old >"$KERNEL/$tests/Makefile"
	cd "$tmp/$cases/my repo"
	cp -R "$scripts" "$repo"/{Makefile,bases,VERSION} .
	: >series
}

# The same, with a user who is known to git, and the kernel in a git tree. The
# series has the topics a (patches one and two), b (three), c (four, which needs
# a) and d (five, which needs c).
with_topics() {
	sandbox
	export HOME=$tmp/$cases
	unset GIT_CONFIG_GLOBAL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL XDG_CONFIG_HOME
	printf '[user]\nname = Zoë User\nemail = user@example.org\n' >~/.gitconfig
	[ -d "$tmp/topics" ] || make_topics
	cp -R "$tmp"/topics/{patches,series} .
	printf 'Whole subject\r\n\r\nWhole body.\r\n' >b4-cover.txt
	cp -a "$tmp/topics/linux/." "$KERNEL"
	tree=$KERNEL
}

make_topics() {
	local name
	tree=$tmp/topics/linux
	mkdir -p "$tmp/topics/patches"
	cp -R "$KERNEL" "$tree"
	seq 9 >"$tree/kernel/events/core.c"
	echo '*.o' >"$tree/.gitignore"
	kgit init -q -b main --template=
	commit Linux README
	kgit tag base
	for name in one:kernel/events/core.c 'two :new/dir/two.c' three:three.c {four,five}:kernel/events/core.c; do
		commit "${name%:*}" "${name#*:}" 'Assisted-by: LLM'
	done
	for name in five four three two one; do
		format HEAD >"$tmp/topics/patches/$name.patch"
		kgit reset -q --hard HEAD~
	done
	{
		section a '# Text of a.' one.patch two.patch
		section b '# Text of b.' three.patch
		section c '# Needs: a' '# Text of c.' four.patch
		section d '# Needs: c' '# Text of d,' '# in two lines.' five.patch
	} >"$tmp/topics/series"
}

# release VERSION: make KERNEL's files that release, already downloaded, and print its line for "bases".
release() {
	local file=$PERF_SERIES_CACHE/downloads/linux_$1.orig.tar.gz
	KERNEL=$linux set_version "$1"
	mkdir -p "${file%/*}"
	tar -C .. -czf "$file" --exclude=.git "my linux"
	echo "$1 trixie $(sum <"$file") 20270101"
}

# The patches of with_topics, in folders, for the pinned releases 7.3.8 and 6.12.5 of the kernel at $linux.
pinned() {
	with_topics
	mkdir patches/{a,b,c,d}
	for name in a/one a/two b/three c/four d/five; do
		mv "patches/${name#*/}.patch" "patches/$name.patch"
		sed -i "s,^${name#*/}\.,$name.," series
	done
	linux=$KERNEL
	unset KERNEL
	{ release 7.3.8; release 6.12.5; echo 7.2 retired abc1234; } >bases
	kgit commit -qam 6.12
	kgit tag -f base
}

# 6.12 has a variant of "two", a patch of its own, and no "three".
ported() {
	pinned
	tree=$(BASE=6.12 scripts/source/import)
	kgit am -q "$PWD/patches/a/one.patch"
	commit two new/dir/two.c $'[6.12: it differs]\n\nAssisted-by: LLM'
	commit extra "$tests/extra.c" '[6.12: only here]'
	kgit am -q "$PWD"/patches/{c/four,d/five}.patch
	BASE=6.12 scripts/export
}

section() { printf '%s\n' "# Topic: $1" "# Subject: Subject of $1" "${@:2}" ''; }
in_fixture() { "$1"; "$2"; }

# run_tests FIXTURE: run each test_* function since the last call, in a FIXTURE of its own.
run_tests() {
	local name
	for name in $(compgen -A function test_); do
		try "${name#test_}" in_fixture "$1" "$name"
		unset -f "$name"
	done
}
