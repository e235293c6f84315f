# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Sourced after git.sh by what commits to the git tree KERNEL: refuses one that is not fit for that.
[ "${KERNEL:-}" ] || die "name the tree to commit to: make ${0##*/} KERNEL=<git tree>"
user=("${user_git[@]}" -C "$KERNEL" -c core.hooksPath=/dev/null --no-optional-locks)

top=$("${user[@]}" rev-parse --show-toplevel) || die "$KERNEL is not a git tree that can be used"
[ "$top" -ef "$KERNEL" ] || die "$KERNEL is not the top of a git tree: it lies inside $top"
"${user[@]}" cat-file -e HEAD:kernel/events/core.c 2>/dev/null ||
	die "$KERNEL is not a Linux source tree: no kernel/events/core.c is committed in it"
for state in rebase-apply rebase-merge MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD sequencer BISECT_LOG; do
	[ ! -e "$("${user[@]}" rev-parse --absolute-git-dir)/$state" ] ||
		die "$KERNEL is in the middle of a git command: 'git status' there says how to finish or abort it"
done
edits=$("${user[@]}" status --porcelain --untracked-files=no)
[ -z "$edits" ] || die "$KERNEL has uncommitted changes: commit or stash them"$'\n'"$(head <<<"$edits")"
commit_as_user "$KERNEL"
