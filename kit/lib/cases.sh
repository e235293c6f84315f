# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# Choose and run cases. Each runs on its own, so that its name is on the disk before it starts.
# A case is named PROGRAM:CASE, and the benchmarks are the cases of "bench".

cases_of() {
	local name
	if [ "$1" = bench ]; then
		for name in "$kit"/bench/*; do say "bench:${name##*/}"; done
	else
		"$kit/programs/$1" -l 2>&1 </dev/null | awk -v program="$1" -f "$kit/lib/list.awk"
	fi
}

# choose_cases [PROGRAM | PROGRAM:PATTERN]...: set "cases".
choose_cases() {
	local programs=bench word pattern name found
	for name in "$kit"/programs/*; do programs="$programs ${name##*/}"; done
	cases=''
	# shellcheck disable=SC2086
	[ $# != 0 ] || set -- $programs
	for word; do
		has "$programs" "${word%%:*}" || die "there is no program '${word%%:*}'. The programs: $programs"
		case $word in *:*) pattern=$word ;; *) pattern="$word:*" ;; esac
		found=''
		for name in $(cases_of "${word%%:*}"); do
			# shellcheck disable=SC2254
			case $name in $pattern) found="$found $name" ;; esac
		done
		[ "$found" ] || die "there is no case '$word'; --list prints the cases"
		cases=$cases$found
	done
	cases=$(say "$cases" | awk '{ for (i = 1; i <= NF; i++) if (!seen[$i]++) print $i }')
}

# The cases that have asked for sleep, by skipping while none was allowed.
sleepers=''

# sleep_idle suspends to idle whichever kind is allowed.
sleepers_for() {
	local name
	for name in $sleepers; do
		if [ "${name%%:*}" != sleep_idle ] || [ "$1" = idle ]; then say "$name"; fi
	done
}

# run_case KIND CASE: the status is that of record.awk.
run_case() {
	local kind=$1 name=$2 status
	case $name in
	bench:*) set -- "$kit/bench/${name#*:}" plain ;;
	*) set -- "$kit/programs/${name%%:*}" -r "${name#*:}" ;;
	esac
	announce "$kind" "$name"
	(
		trap '' INT HUP TERM
		[ "$kind" = awake ] || export PERF_TEST_SLEEP="$kind"
		"$kit/watch" "$limit" "$@" <&4 4<&- | record "$kind" "$name"
	) &
	# A signal cuts the wait short.
	until wait $!; status=$?; [ $status -le 128 ] || ! kill -0 $! 2>/dev/null; do :; done
	return $status
}

read_knobs() {
	# shellcheck source=scripts/guest/root/knobs
	(trap '' INT HUP TERM; . "$kit/lib/knobs")
}

# check_knobs KIND PROGRAM: fail it if they are not as in "knobs".
check_knobs() {
	local before=$knobs changes
	knobs=$(read_knobs)
	[ "$knobs" != "$before" ] || return 0
	changes=$(say "$knobs" | grep -vxF "$before" | xargs)
	[ -z "$changes" ] || say "FAIL $1 $2:afterwards: it left $changes" | tee -a "$report"
}

# run_cases KIND CASES
run_cases() {
	local kind=$1 name number=0 total knobs
	# shellcheck disable=SC2086
	set -- $2
	[ $# != 0 ] || return 0
	total=$# knobs=$(read_knobs)
	for name; do
		shift
		number=$((number + 1))
		[ -z "$stopped" ] || break
		! has "$finished" "$kind/$name" || continue
		printf '[%s %d/%d] %s ' "$kind" $number "$total" "$name"
		run_case "$kind" "$name"
		case $? in
		0) say ok ;;
		4) say skipped ;;
		5) say "needs sleep"; sleepers="$sleepers $name" ;;
		6) say "HUNG. Reboot, and run the same command with --continue."; stopped=hung; break ;;
		*) say FAILED ;;
		esac
		case $stopped${1:-} in "${name%%:*}":*) ;; *) check_knobs "$kind" "${name%%:*}" ;; esac
	done
}
