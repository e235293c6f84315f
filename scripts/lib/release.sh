# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Sourced after git.sh: commits a release of Linux, from a tarball or a tree, to the git tree $tree.

list_files() {
	if [ -e "$1/.git" ]; then
		git -C "$1" -c safe.directory='*' ls-files -zco --exclude-standard
	else
		(cd "$1" && find . ! -type d -print0 | sort -z)
	fi
}

# release_id SOURCE: print a tarball's sha256, or one that changes whenever a tree's files do.
release_id() {
	[ -e "$1" ] || die "$1 does not exist"
	[ -d "$1" ] || { sum <"$1"; return; }
	[ -f "$1/kernel/events/core.c" ] || die "$1 is not a Linux source tree"
	list_files "$1" | (cd "$1" && pwd && { xargs -0 stat -c '%n %s %y' 2>&1 || true; }) | sum
}

# commit_files DIR REF: commit those files as REF, on top of the base. If there is no $tree yet, DIR becomes it.
commit_files() {
	local parent
	if [ -e "$tree/.git" ]; then
		local -x GIT_INDEX_FILE=$1.index
		parent=$(kgit rev-parse -q --verify base) || true
		git -C "$1" --git-dir="$tree/.git" add -Af &&
			kgit update-ref "$2" "$(new_commit -m "Linux $(version_of "$1")" ${parent:+-p "$parent"} "$(kgit write-tree)")"
	else
		git init -q -b series "$1" && git -C "$1" config gc.auto 0 && git -C "$1" config core.compression 1 &&
			echo '/.build-*' >>"$1/.git/info/exclude" && tree=$1 commit_files "$@" && mv "$1.index" "$1/.git/index" &&
			git -C "$1" update-ref HEAD "$2" && mkdir -p "${tree%/*}" && mv -T "$1" "$tree"
	fi
}

unpack_and_commit() {
	local dir=$tmp/release
	mkdir "$dir"
	if [ -d "$1" ]; then
		list_files "$1" | tar -C "$1" --null -T - --ignore-failed-read -c | tar -C "$dir" -x || return
	else
		tar -C "$dir" -xf "$1" --strip-components=1 --no-same-owner --exclude=.git || return
	fi
	[ -f "$dir/kernel/events/core.c" ] || { echo "$1 is not a Linux source tree"; return 1; }
	[ ! -e "$dir/.config" ] || make -C "$dir" mrproper || return
	commit_files "$dir" "$2"
}

# release_commit ID [SOURCE]: print the commit of a release, importing SOURCE if $tree lacks it.
release_commit() {
	git --git-dir="$tree/.git" rev-parse -q --verify "refs/releases/$1" 2>/dev/null && return
	[ $# = 2 ] || return 1
	must "Importing ${2##*/} into git" "$logs/import.log" unpack_and_commit "$2" "refs/releases/$1"
	kgit rev-parse "refs/releases/$1"
}
