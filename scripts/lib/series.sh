# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Reads the base's series_file: its patches and its topics.

# Print the name on each line of "series", or an empty line if it has none.
series_lines() { plain "$repo/$series_file" | sed -E 's/(^|\s)#.*//; s/^\s+|\s+$//g; s/\s+-p1$//'; }

main_names() { series_file=series series_lines | sed '/^$/d'; }

# Print the names that are commented out.
left_out() { plain "$repo/$series_file" | sed -nE 's/^\s*#+\s*(\S+\.patch)(\s+(#|-p1).*)?$/\1/p'; }

# Print the name of the patch that follows each "# RFC", unless it is left out.
requests_for_comments() {
	plain "$repo/$series_file" | sed -nE '/^\s*#\s*RFC$/ { :a; n; /\.patch(\s|$)/! ba; s/^\s*([^#[:space:]]+).*/\1/p; }'
}

# gist [PATCH]: print it, less what an edit to an earlier patch changes.
gist() { sed -E 's/\r$//; /^(index|Date:) /d; s/^@@ .*/@@/' "$@"; }
# changes PATCH: print only the lines that it adds and removes.
changes() { gist "$1" | sed -n '/^diff --git/,$ { /^[-+]/p }'; }

# note_of PATCH: print the text between its "---" and its diffstat, which is for readers and not for git.
note_of() { plain "$1" | sed -nE '1,/^---$/d; /^(---$|--- |diff --git | \S.* \| +([0-9]+|Bin))/,$d; p'; }
# add_note TEXT MAIL: put it below the first "---" of that file.
add_note() { [ -z "$1" ] || note=$1 perl -0777 -pi -e 's/^---\n\K/$ENV{note}\n\n/m' "$2"; }

# Print a checksum of the default base's series. Another base's series file has the one that it follows.
main_sum() { main_names | env -C "$repo/patches" xargs -d '\n' cat ../series | plain - | sum | cut -c-16; }
follows() { plain "$repo/$series_file" | sed -n 's/^# Follows: //p'; }
in_step() { [[ ! $own || $(follows) = "$(main_sum)" ]]; }
need_in_step() { in_step || die "the series of ${bases[0]} has changed since it was carried to $base: run 'make port'"; }

# Set "patches" to the paths that "series" lists, and patches_sum to their sum.
read_series() {
	local name
	[ -f "$repo/$series_file" ] || die "$repo/$series_file is missing"
	! grep -qaP '\x00|\r[^\r]' "$repo/$series_file" || die "save $series_file as UTF-8, with LF or CRLF line ends"
	patches=()
	while read -r name; do
		[ -f "$repo/patches/$name" ] || die "$series_file lists $name, which is not in patches/${own:+. Has 'make port' been run?}"
		patches+=("$repo/patches/$name")
	done < <(series_lines | grep .)
	patches_sum=$(cat /dev/null "${patches[@]}" | sum)
}

# Set "topics" to the names of the sections of "series", in order, and fill the
# topic_* arrays. A heading runs from "# Topic:" to the section's first patch,
# commented out or not. Patches above the first heading make up the topic "-".
read_topics() {
	local i lines names topic=- heading=
	read_series
	[ ${#patches[@]} != 0 ] || die "$series_file lists no patches"
	mapfile -t lines < <(plain "$repo/$series_file")
	mapfile -t names < <(series_lines)
	declare -gA topic_subject=() topic_needs=() topic_prefix=() topic_set=() topic_tests=() topic_text=() topic_patches=()
	topics=()
	for i in "${!names[@]}"; do
		[[ ! ${lines[i]} =~ ^[[:space:]\#]*[^[:space:]]+\.patch([[:space:]]|$) ]] || heading=
		if [ "${names[i]}" ]; then
			[ ${#topics[@]} != 0 ] || topics=(-)
			topic_patches[$topic]+=$repo/patches/${names[i]}$'\n' heading=
		elif [[ ${lines[i]} =~ ^[[:space:]]*#\ *Topic:[[:space:]]*(.*) ]]; then
			topic=${BASH_REMATCH[1]} heading=1
			[[ $topic =~ ^[[:alnum:]][[:alnum:]_-]*$ && " ${topics[*]} " != *" $topic "* ]] ||
				die "$series_file, line $((i + 1)): a topic needs a one-word name of its own"
			topics+=("$topic")
		elif [[ $heading && ${lines[i]} =~ ^[[:space:]]*#\ ?(.*) ]]; then
			case ${BASH_REMATCH[1]} in
			Subject:*) read -r _ "topic_subject[$topic]" <<<"${BASH_REMATCH[1]/:/: }" ;;
			RFC) ;;
			Prefix:*) read -r "topic_prefix[$topic]" <<<"${BASH_REMATCH[1]#*:}" ;;
			Set:*) read -r "topic_set[$topic]" <<<"${BASH_REMATCH[1]#*:}" ;;
			Needs:*) topic_needs[$topic]+=" ${BASH_REMATCH[1]#*:}" ;;
			Tests:*) topic_tests[$topic]+=" ${BASH_REMATCH[1]#*:}" ;;
			*) topic_text[$topic]+=${BASH_REMATCH[1]}$'\n' ;;
			esac
		fi
	done
}

# patches_of TOPIC...: print the paths of their patches.
patches_of() {
	local topic
	for topic; do printf %s "${topic_patches[$topic]:-}"; done
}

# select_topic [TOPIC]: set "chosen" to it, or else to every topic, and "needed"
# to the topics that have to be applied first, in order.
select_topic() {
	local i need wanted=" ${1:-} "
	chosen=("${topics[@]}") needed=()
	[ "${1:-}" ] || return 0
	[[ $1 != *\ * && " ${topics[*]} " == *" $1 "* ]] || die "unknown TOPIC=$1; series has: ${topics[*]}"
	[ "${topic_patches[$1]:-}" ] || die "the topic $1 has no patches"
	chosen=("$1")
	for ((i = ${#topics[@]} - 1; i >= 0; i--)); do
		[[ $wanted == *" ${topics[i]} "* ]] || continue
		[ "${topics[i]}" = "$1" ] || needed=("${topics[i]}" "${needed[@]}")
		for need in ${topic_needs[${topics[i]}]:-}; do
			[[ " ${topics[*]::i} " == *" $need "* ]] ||
				die "the topic ${topics[i]} needs '$need', which is not an earlier topic"
			wanted+="$need "
		done
	done
}

# Turn subjects into the names that git gives to their files.
slug() { sed -E 's/[^[:alnum:]._]+/-/g; s/[-.]*$//'; }

cc_stable='^Cc: +<?stable@vger\.kernel\.org'
# needs_of PATCH...: print the paths of the patches that their "Cc: stable" lines name as needed.
needs_of() {
	printf '%s\n' "${patches[@]}" |
		grep -Ff <(gist "$@" | sed -nE "/$cc_stable/ s/.*# needs: +//p" | slug | sed 's,.*,/&.patch,') || true
}

# Print the paths of the patches in SET. docs/series.md has the rules.
patches_in_set() {
	local topic
	case ${SET:-all} in
	all) printf '%s\n' "${patches[@]}" ;;
	promise)
		for topic in "${topics[@]}"; do [ "${topic_set[$topic]:-}" = all ] || patches_of "$topic"; done |
			xargs -rd '\n' grep -lP '^\+\+\+ b/(?!tools/|kernel/events/tests/)' ;;
	stable)
		grep -lE "$cc_stable" "${patches[@]}"
		needs_of "${patches[@]}" ;;
	esac || true
}

# Set "selected" to the paths of the patches that are in SET, and in TOPIC or a topic that it needs.
select_patches() {
	read_topics
	select_topic "${TOPIC:-}"
	mapfile -t selected < <(patches_of "${needed[@]}" "${chosen[@]}" | grep -xFf <(patches_in_set))
	[ ${#selected[@]} != 0 ] || die "SET=$SET has no patch${TOPIC:+ of the topic $TOPIC}"
}

# Print what a guest's "suite" runs on a kernel that has only SET.
tests_of_set() { plain "$repo/tests/sets/$SET" | sed 's/#.*//' | xargs; }

# cover_of [TOPIC]: print its cover letter, or the whole series'. A topic with no
# cover.txt has its subject and text in its heading, and shares the rest.
cover_of() {
	local file=${1:+patches/$1/cover.txt}
	[ "${1:-}" != - ] || die "series has patches with no '# Topic:' above them"
	if [[ $file && ! -e $repo/$file ]]; then
		[[ ${topic_subject[$1]:-} && ${topic_text[$1]:-} ]] || die "the topic $1 has no $file"
		printf '%s\n\n%s' "${topic_subject[$1]}" "${topic_text[$1]}"
		cover_of | sed 1d
	else
		file=${file:-b4-cover.txt}
		plain "$repo/$file" | tee "$tmp/cover"
		grep -qzP '\A.+\n\n+.' "$tmp/cover" || die "$file must hold a subject, an empty line and a body"
	fi
}

# postable TOPIC: it has a cover letter, and on the default base it is short enough to review.
postable() {
	local count
	count=$(patches_of "$1" | wc -l)
	[[ $own || $count -le 15 ]] || die "the topic $1 has $count patches: split it into topics of at most 15"
	cover_of "$1" >/dev/null
}
