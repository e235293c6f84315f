# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Reads the base's series_file: its patches and its topics.

# Print the name on each line of "series", or an empty line if it has none.
series_lines() { plain "$repo/$series_file" | sed -E 's/(^|\s)#.*//; s/^\s+|\s+$//g; s/\s+-p1$//'; }

# Print the names that are commented out.
left_out() { plain "$repo/$series_file" | sed -nE 's/^\s*#+\s*(\S+\.patch)(\s+(#|-p1).*)?$/\1/p'; }

# marked PATTERN: print the name of the patch that follows each such comment, unless it is left out.
marked() {
	plain "$repo/$series_file" | sed -nE "/^\s*#\s*$1\$/ { :a; n; /\.patch(\s|\$)/! ba; s/^\s*([^#[:space:]]+).*/\1/p; }"
}
requests_for_comments() { marked RFC; }
narrow() { marked 'Context:\s*2'; }

# Print the names of the files that belong to this base, and are patches or should be.
own_files() {
	find "$repo/patches/$own" -type f ! -name cover.txt -printf "$own%P\n" |
		if [ "$own" ]; then sed -E '\,^[^/]+/(series|originals)$,d'; else sed -E '\,^[0-9]+\.[0-9]+/,d'; fi | sort
}

# gist PATCH: print its sha256, less what an edit to an earlier patch changes.
gist() { sed -E 's/\r$//; /^(index|Date:) /d; s/^@@ [-+0-9, ]+//' "$1" | sum; }

# recorded NAME: print the gist that the main patch NAME had when this base's variant was made.
recorded() {
	[ ! -e "$repo/patches/${own}originals" ] ||
		plain "$repo/patches/${own}originals" | awk -v name="$1" '$2 == name { sum = $1 } END { print sum }'
}

# Set "patches" to the paths that "series" lists, and patches_sum to their sum.
read_series() {
	local name
	[[ ! $own || -e $repo/$series_file ]] || unsupported
	[ -f "$repo/$series_file" ] || die "$repo/$series_file is missing"
	! grep -qaP '\x00|\r[^\r]' "$repo/$series_file" || die "save $series_file as UTF-8, with LF or CRLF line ends"
	[ -z "$(marked 'Context:\s*([013-9]|[0-9]{2,})')" ] || die "$series_file: '# Context:' can only be 2"
	patches=()
	while read -r name; do
		[ -f "$repo/patches/$name" ] || die "$series_file lists $name, which is not in patches/"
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
	declare -gA topic_subject=() topic_needs=() topic_tests=() topic_text=() topic_patches=()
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
			RFC | 'Context: 2') ;;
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

# postable TOPIC: it has a cover letter, and is short enough to review.
postable() {
	local count
	count=$(patches_of "$1" | wc -l)
	[ "$count" -le 15 ] || die "the topic $1 has $count patches: split it into topics of at most 15"
	cover_of "$1" >/dev/null
}
