# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Sourced after common.sh: turns patches into commits and back, in the git tree
# $tree. There, the tag "base" is the unpatched kernel; the ref "synced" is the
# commit that last matched patches/, whose sum then was series.synced.
. "$scripts/lib/series.sh"

# Directories of this repository, and the kernel's that they mirror.
declare -A mirrors=([selftests]=tools/testing/selftests/perf_events [kunit]=kernel/events/tests)
# The kernel's Makefile builds its other tests too, and only in its tree.
not_mirrored=":!${mirrors[selftests]}/Makefile"

# Nobody's settings may change what a patch or a commit comes out as. Only
# "${user_git[@]}" is git as the user has set it up.
user_git=(env)
for name in GIT_CONFIG_{GLOBAL,NOSYSTEM,COUNT,PARAMETERS} GIT_COMMITTER_{NAME,EMAIL}; do
	if [ -v "$name" ]; then user_git+=("$name=${!name}"); else user_git=(env -u "$name" "${user_git[@]:1}"); fi
done
user_git+=(git)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_COMMITTER_NAME=build GIT_COMMITTER_EMAIL=build@localhost
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS
kgit() { git -C "$tree" "$@"; }
subject() { kgit log -1 --format=%s "$1"; }
new_commit() { GIT_AUTHOR_NAME=build GIT_AUTHOR_EMAIL=build GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' kgit commit-tree "$@"; }

# borrow DIR COMMIT: set "tree" to a scratch repository with no files, which
# reads the objects of DIR and has COMMIT as its base. DIR gains nothing.
borrow() {
	local from commit
	from=$("${user_git[@]}" -C "$1" rev-parse --path-format=absolute --git-common-dir)
	commit=$("${user_git[@]}" -C "$1" rev-parse "$2^{commit}")
	tree=$tmp/scratch
	git init -q --template= -b scratch "$tree" \
		--object-format="$("${user_git[@]}" -C "$1" rev-parse --show-object-format)"
	echo "$from/objects" >"$tree/.git/objects/info/alternates"
	[ ! -e "$from/shallow" ] || cp "$from/shallow" "$tree/.git/"
	mkdir "$tree/.git/info"
	echo '* -text -ident -working-tree-encoding' >"$tree/.git/info/attributes"
	kgit config maintenance.auto false
	kgit tag base "$commit"
}

# commit_as_user DIR: commit from now on as the user would in DIR, and today.
commit_as_user() {
	local ident
	ident=$("${user_git[@]}" -C "$1" -c user.useConfigOnly=true var GIT_COMMITTER_IDENT 2>/dev/null) ||
		die "git does not know who you are. Tell it, with:
git config --global user.name 'Your Name'
git config --global user.email you@example.org"
	GIT_COMMITTER_NAME=${ident% <*}
	ident=${ident#*<}
	GIT_COMMITTER_EMAIL=${ident%>*}
	am_options=()
}

series_author() { git -C / mailinfo /dev/null /dev/null <"${patches[0]}" | sed -n 's/^Email: //p'; }

# series_commits DIR: print the commits of any release of the series that a user's tree has and has not reverted,
# newest first. A link to a mail marks one that upstream has taken. The date is before the first release.
series_commits() {
	"${user_git[@]}" -C "$1" log --since=2026-12-01 --topo-order --no-show-signature \
		--format='%H%x09%ae%x09%s%x09%(trailers:separator=%x20,unfold)' |
		awk -F '\t' -v author="$(series_author)" '
		sub(/^Revert "/, "", $3) { reverted[substr($3, 1, length($3) - 1)]++; next }
		$2 != author || $4 !~ /Assisted-by/ || $4 ~ /patch\.msgid\.link/ { next }
		reverted[$3]-- <= 0 { print $1; reverted[$3] = 0 }'
}

# Print the paths of the patches that the base of the scratch repository $tree has already.
# Those are the ones that can be taken out, once the later ones have been.
already_applied() {
	local patch
	files_of "${patches[@]}" | xargs -rd '\n' git -C "$tree" ls-tree base | kgit update-index --index-info
	printf '%s\n' "${patches[@]}" | tac | while read -r patch; do
		! sed 's/\r$//' "$patch" | kgit apply --cached --reverse 2>/dev/null || echo "$patch"
	done
	kgit read-tree --empty
}

synced() { kgit rev-parse -q --verify refs/synced || kgit rev-parse base; }
patches_changed() { [ "$patches_sum" != "$(kgit config series.synced || sum </dev/null)" ]; }
has_edits() { [ "$(kgit --no-optional-locks status --porcelain)" ]; }
has_work() { [ "$(kgit rev-parse HEAD)" != "$(synced)" ] || has_edits; }

mark_synced() {
	kgit update-ref --create-reflog refs/synced "$1"
	kgit config series.synced "$patches_sum"
}

need_branch() {
	if [ "$(kgit branch --show-current)" != series ] || [ -e "$tree/.git/rebase-apply" ]; then
		die "$tree is not on its branch 'series', or is in the middle of a rebase or am"
	fi
}

am_options=(--committer-date-is-author-date)

# files_of PATCH...: print the paths that they name.
files_of() {
	local patch
	for patch; do git -C / mailinfo /dev/null /dev/stdout <"$patch" 2>/dev/null || true; done |
		sed -nE 's/[\t\r].*//; s,^(---|\+\+\+) [^/]+/|^(rename|copy) (from|to) |^diff --git a/.* b/,,p' | sort -u
}

# failed_hunks PATCH: after "git am" has failed, say why, and print each hunk that did not fit.
failed_hunks() {
	local file line
	grep -E '^(error|fatal|Patch (is|format))' "$tmp/am.log" || true
	sed -n 's/^error: patch failed: //p' "$tmp/am.log" | while IFS=: read -r file line; do
		awk -v file="b/$file" -v start="^@@ -${line}[, ]" \
			'/^(diff|@@) / { show = here && $0 ~ start } /^diff / { here = $NF == file; show = 0 } show' "$1"
	done
}

# apply PATCH...: "git am" onto the base, away from $tree; print the result. With all of the
# kernel in the index that takes a second a patch, so it starts from a stub of the base that
# has only the files that the patches name, and the commits are then moved over.
apply() {
	local patch stub am=$tmp/am.$BASHPID
	kgit worktree prune
	kgit worktree add -q --detach --no-checkout "$am" base || exit
	files_of "$@" | xargs -rd '\n' git -C "$am" ls-tree base | git -C "$am" update-index --index-info
	stub=$(new_commit -m stub "$(git -C "$am" write-tree)")
	git -C "$am" update-ref HEAD "$stub"
	for patch; do
		git -C "$am" am -q "${am_options[@]}" "$patch" >"$tmp/am.log" 2>&1 && continue
		failed_hunks "$patch" >&2
		kgit worktree remove --force "$am"
		die "patches/${patch##*/patches/} does not apply to $(subject base)"
	done
	git -C "$am" fast-export --no-data --reference-excluded-parents "$stub..HEAD" |
		sed "s/^from $stub\$/from $(kgit rev-parse base)/" | git -C "$am" fast-import --quiet --force
	if [ $# = 0 ]; then kgit rev-parse base; else git -C "$am" rev-parse HEAD; fi
	kgit worktree remove --force "$am"
}

# without_fuzz OLD NEW PATCH...: fail unless patch(1), as quilt runs it, makes the commit NEW of OLD.
without_fuzz() (
	dir=$(mktemp -d "$tmp/fuzz.XXXXXX")
	mapfile -t files < <(files_of "${@:3}")
	export GIT_INDEX_FILE=$dir.index
	kgit ls-tree "$1" "${files[@]}" | kgit update-index --index-info
	kgit checkout-index -a --prefix="$dir/"
	for file in "${@:3}"; do
		patch -d "$dir" -p1 -F0 -fs --no-backup-if-mismatch <"$file" >&2 ||
			die "patches/${file##*/patches/} does not apply to $(subject base) without fuzz"
	done
	kgit --work-tree="$dir" add -Af
	diff <(kgit ls-files --format '%(objectname) %(path)') \
		<(kgit ls-tree --format '%(objectname) %(path)' "$2" "${files[@]}") >&2 ||
		die "patch and git am put a hunk in different places"
)

# format COMMIT [PATCH]: print its mail, with nothing that varies with the place or time, and with the note of PATCH.
format() {
	local mail=$tmp/format.$BASHPID
	kgit format-patch -1 --stdout --zero-commit --no-signature --no-numbered --abbrev=12 "$1" >"$mail"
	[ ! -f "${2:-}" ] || add_note "$(note_of "$2")" "$mail"
	cat "$mail"
}

# compile_touched ARCH: build the objects that the series touches, with warnings as errors.
compile_touched() {
	kgit diff -z --name-only --diff-filter=d base | xargs -0 "$scripts/kbuild/compile" "$tree" "$1" compile |
		grep -x kernel/events/core.o >/dev/null
}

# worktree NAME COMMIT: print the path of a tree beside $tree, with COMMIT checked out.
worktree() {
	local path=${tree%/*}/$1
	if [ ! -d "$path" ]; then
		must "Checking out the $1 tree" "$logs/$1-tree.log" kgit worktree add -f -f --detach "$tmp/$1" "$2"
		kgit worktree prune
		kgit worktree move "$tmp/$1" "$path"
	fi
	# An edit in the stock tree is the user's own.
	[ "$1" = stock ] || git -C "$path" reset -q --hard
	git -C "$path" checkout -q --detach "$2"
	echo "$path"
}
