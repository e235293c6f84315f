# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Sourced after git.sh by rebase and port. A move is a "git rebase" of one base's series in a tree
# of its own, which borrows its objects. Nothing else is changed until the rebase has finished.
# There, old-base..old is the series as it was, and base..series is the new one.
unset KERNEL SET TOPIC
[[ ${CONTINUE:-0}${SKIP:-0}${ABORT:-0} != *1*1* ]] || die "give only one of CONTINUE=1, SKIP=1 and ABORT=1"
make="make ${0##*/}"

need_no_move() { [ ! -e "$cache/move-$1" ] || die "the series of $1 is being moved, in $cache/move-$1: $make CONTINUE=1, or ABORT=1"; }
# What the end of the move will overwrite or follow.
inputs() { main_sum; find "$repo/patches" -path "$repo/patches/$1/*" -type f -exec sha256sum {} + | sort | sum; }

# open_move BASE ONTO OLD-BASE OLD LENDER: set "tree" to a move that can read the commits of $tree and LENDER.
open_move() {
	borrow "$tree" "$2"
	echo "$5/.git/objects" >>"$tree/.git/objects/info/alternates"
	kgit tag old-base "$3"
	kgit tag old "$4"
	kgit update-ref refs/synced "$4"
	kgit config move.base "$1"
	kgit config move.inputs "$(inputs "$1")"
	kgit config merge.conflictStyle diff3
	kgit config merge.directoryRenames false
	# Lines of a changelog can start with "#".
	kgit config core.commentChar ';'
	# One store of resolutions serves every move.
	mkdir -p "$cache/rr-cache" "$tree/.git/stops"
	ln -s "$cache/rr-cache" "$tree/.git/"
	kgit config rerere.autoUpdate true
	# Each patch is quicker with few files checked out. A directory brings the files of those above it.
	kgit diff --name-only old-base old | sed -n 's,/[^/]*$,/,p' | sort -ru | awk 'index(last, $0) != 1; { last = $0 }' |
		kgit sparse-checkout set --sparse-index --stdin
	kgit checkout -q -b series base
}

# start_move <TODO: run that list of commands for "git rebase". Stops explain themselves in .git/stops/COMMIT.
start_move() {
	cat - <(echo 'exec git tag finished') >"$tree/.git/todo"
	local dir
	dir=$cache/move-$(kgit config move.base)
	mv "$tree" "$dir"
	tree=$dir
	GIT_SEQUENCE_EDITOR='cp .git/todo' go_on -i --empty=drop base
}

rebasing() { [ -e "$tree/.git/rebase-merge" ]; }
unmerged() { kgit diff --name-only --diff-filter=U; }
stopped_at() { tail -n 1 "$tree/.git/rebase-merge/done" | cut -d ' ' -f 2; }

go_on() {
	local log=$tree/.git/log commit
	GIT_EDITOR=true kgit rebase "$@" >"$log" 2>&1 || true
	rebasing || { finish_move; return; }
	commit=$(stopped_at)
	if grep 'using previous resolution' "$log" >&2 && [[ ! $(unmerged) && ! -e $tree/.git/stops/$commit ]]; then
		go_on --continue
		return
	fi
	say "Stopped on $(subject base), with $(grep -c . "$tree/.git/rebase-merge/git-rebase-todo") steps to go, at:"
	kgit log -1 --format='    %s' "$commit" >&2
	grep -aE '^(CONFLICT|fatal|error: [^c])' "$log" | cat - "$tree/.git/stops/$commit"* >&2 || true
	die "patches/ is unchanged. Edit the files in $tree, then run one of:
    $make CONTINUE=1    to go on
    $make SKIP=1        to leave this patch out
    $make ABORT=1       to give up; the conflicts that you have resolved are remembered"
}

finish_move() {
	local name pin arch status=0
	kgit rev-parse -q --verify finished >/dev/null || die "the rebase in $tree did not finish; see $tree/.git/log, and then: $make ABORT=1"
	name=$(kgit config move.base) pin=$(kgit config move.pin || true)
	[ "$(inputs "$name")" = "$(kgit config move.inputs)" ] ||
		die "patches/ has changed during the move. Undo that, or else give up, with $make ABORT=1, and start again"
	! kgit log --format=%s --grep='^<<<<<<< ' base.. | grep . >&2 || die "that changelog has conflict markers: reword it in $tree, then: $make CONTINUE=1"
	cp "$repo/bases" "$tmp/bases"
	[ -z "$pin" ] || plain "$tmp/bases" | awk -v base="$name." -v pin="$pin" \
		'index($1 ".", base) != 1 { print; next } !done++ { print pin } END { if (!done) print pin }' >"$repo/bases"
	BASE=$(base_of "${pin:-$name}")
	export BASE
	kgit config --worktree core.sparseCheckout false
	FORCE=1 "$scripts/export" "$tree" || { cp "$tmp/bases" "$repo/"; die "mend that in $tree, then: $make CONTINUE=1"; }

	choose_base
	mkdir -p "$base_cache/logs"
	"$scripts/follow/report" "$tree" "$base_cache/logs/range-diff.log" >"$base_cache/logs/move.log"
	rm -rf "$tree"
	read_arches
	tree=$("$scripts/tree") && "$scripts/deps" "${arches[@]}" || status=1
	for arch in "${arches[@]}"; do [ $status != 0 ] || compile_touched "$arch" || status=1; done
	cat "$base_cache/logs/move.log"
	[ $status = 0 ] || die "the series has been moved, but it does not compile: the error is above the report.
Mend it in the tree, then: make export BASE=$base"
	say "The series of $base is on $linux_version, and compiles for ${arches[*]}. Read the above, then: make test BASE=$base"
}

# Act on CONTINUE=1, SKIP=1 or ABORT=1, for the move of BASE or else the only one.
resume_move() {
	local moves=("$cache"/move-*)
	[ ! -e "$cache/move-${BASE:-}" ] || moves=("$cache/move-$BASE")
	[ ${#moves[@]} != 0 ] || die "no series is being moved"
	[ ${#moves[@]} = 1 ] || die "name the move with BASE=: ${moves[*]##*-}"
	tree=${moves[0]}
	if [ "${ABORT:-0}" = 1 ]; then
		kgit rerere &>/dev/null
		rm -rf "$cache/abandoned"
		mv "$tree" "$cache/abandoned"
		say "Nothing was changed. The tree of the move is now $cache/abandoned"
		exit
	elif ! rebasing; then
		finish_move
	elif [ "${SKIP:-0}" = 1 ]; then
		# At some of port's stops, the patch has been committed already.
		[ "$(subject HEAD)" != "$(subject "$(stopped_at)")" ] || kgit reset -q --hard HEAD~
		rm -f "$tree"/.git/rebase-merge/{amend,current-fixups,message-*}
		go_on --skip
	else
		! { kgit diff --check HEAD || true; } | grep 'conflict marker' >&2 || die "resolve the conflicts in $tree first"
		! kgit status --porcelain | grep -E '^(DU|UD)' >&2 || die "only one side has those files: use 'git rm' or 'git add' on them"
		kgit add -A --sparse
		go_on --continue
	fi
}
resuming() { [[ ${CONTINUE:-0}${SKIP:-0}${ABORT:-0} == *1* ]]; }
