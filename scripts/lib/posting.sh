# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Sourced after git.sh by "make mail": which patches are posted, on what, and with which cover letter.

# Set "posted" to the paths of the patches to post, "first" to those that have to be applied
# before them, "title" to a word for the posting, and "topic" to its topic, if it has only one.
choose_patches() {
	local name
	read_topics
	topic=${TOPIC:-}
	select_topic "$topic"
	if [ "${PATCH:-}" ]; then
		choose_one_patch
		return
	fi
	for name in "${needed[@]}" "${chosen[@]}"; do postable "$name"; done
	mapfile -t first < <(patches_of "${needed[@]}")
	mapfile -t posted < <(patches_of "${chosen[@]}")
	title=${topic:-all}
}

# PATCH is part of a file's name, or of the subject that it was made from.
choose_one_patch() {
	local name part
	part=$(slug <<<"${PATCH##*/}")
	posted=() needed=()
	while read -r name; do
		[[ ! $part || ${name##*/} != *"$part"* ]] || posted+=("$name")
	done < <(patches_of "${chosen[@]}")
	[ ${#posted[@]} != 0 ] || die "no patch${topic:+ of $topic} has PATCH=$PATCH in its name; 'make list' prints them"
	[ ${#posted[@]} = 1 ] || die "PATCH=$PATCH is in the name of ${#posted[@]} patches:$(printf '\n  %s' "${posted[@]##*/}")"
	mapfile -t first < <(needs_of "${posted[0]}")
	for topic in "${chosen[@]}"; do [[ ${topic_patches[$topic]:-} != *"${posted[0]}"$'\n'* ]] || break; done
	title=$(basename "${posted[0]}" .patch)
}

# Make $tree a scratch repository on the base. Set base_commit if others can have that commit too.
choose_base_commit() {
	local git=("${user_git[@]}" -C "${KERNEL:-}" --no-optional-locks) source edits=unknown
	base_commit=
	if [[ ${KERNEL:-} && -e $KERNEL/.git ]]; then
		edits=$("${git[@]}" status --porcelain --untracked-files=no)
		[ -z "$edits" ] || say "Note: $KERNEL has uncommitted changes, so the mails cannot name a base-commit"
	fi
	if [ "$edits" ]; then
		source=$("$scripts/source/import")
		borrow "$source" base
		linux=$(subject base)
		return
	fi
	borrow "$KERNEL" HEAD
	base_commit=$(kgit rev-parse base) linux="Linux $(version_of "$KERNEL") at ${base_commit::12}"
	[ "$("${git[@]}" tag --points-at HEAD; "${git[@]}" branch -r --contains HEAD)" ] ||
		say "Note: the base-commit is HEAD of $KERNEL, which is in no tag or remote branch. Can the readers fetch it?"

	# The maintainers may have taken some of the patches.
	already_applied >"$tmp/present"
	mapfile -t first < <(printf '%s\n' "${first[@]}" | grep -vxFf "$tmp/present" | grep .)
	mapfile -t posted < <(printf '%s\n' "${posted[@]}" | grep -vxFf "$tmp/present")
	[ ${#posted[@]} != 0 ] || die "$KERNEL already has what was to be posted"
}

cover_letter() {
	local name
	if [ "${PATCH:-}" ]; then printf '%s\n\n' "$title"; else cover_of "$topic" && echo; fi
	printf 'This applies to %s' "$linux"
	if [ ${#first[@]} = 0 ]; then
		echo "${topic:+, and depends on no other series}."
	elif [ "${PATCH:-}" ]; then
		printf ', and depends on these patches, in this order:\n\n'
		kgit log --reverse --format='- %s' base..start
	else
		printf ', and depends on these series, in this order:\n\n'
		for name in "${needed[@]}"; do
			! grep -qxFf <(patches_of "$name") <(printf '%s\n' "${first[@]}") || cover_of "$name" | sed -n '1s/^/- /p'
		done
	fi
}

# Print b4's template for the cover letter. Its own would give the hash of a local commit as base-commit.
# shellcheck disable=SC2016
cover_template() {
	printf '%s\n' '${cover}' '' --- '${shortlog}' '' '${diffstat}' ---
	if [ "$base_commit" ]; then
		echo "base-commit: $base_commit"
		kgit log -p --reverse base..start | kgit patch-id --stable | sed 's/ .*//; s/^/prerequisite-patch-id: /'
	fi
	echo 'change-id: ${change_id}'
}

# The same for each version that one person posts, with nothing stored in between.
change_id() {
	local name=${title,,}
	name=${name#perf-}
	echo "perf-${name::40}-$(sum <<<"$GIT_COMMITTER_EMAIL $own$title" | cut -c-12)" | tr -s ._- -
}
