# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash source-path=kit
# Read the options, ask, run the cases awake and then in each kind of sleep, and sum up.
set -u
kit=${0%/lib/*}
# The tests look for modprobe there.
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"
unset PERF_TEST_SLEEP

say() { printf '%s\n' "$*"; }
die() { say "run: $*" >&2; exit 2; }
# has LIST WORD
has() { case " $1 " in *" $2 "*) ;; *) false ;; esac; }

. "$kit/lib/machine.sh"
. "$kit/lib/consent.sh"
. "$kit/lib/cases.sh"
. "$kit/lib/report.sh"

usage() {
	cat <<'END'
Usage: run [OPTION]... [PROGRAM | PROGRAM:CASE]...
Test perf events across CPU hotplug and sleep, and write a report. It asks first.
Without a name, everything runs. A CASE can have wildcards.

  --sleep=KINDS      only these of idle, mem and disk, with commas; or none
  --yes              do not ask; hibernate only if --sleep names disk
  --report=FILE      in place of ./perf-kit-report.txt
  --continue         add to a report, leaving out the cases that it has
  --timeout=SECONDS  until a case counts as hung (900)
  --list             print the cases, and run none

Exit status: 0 PASS, 1 FAIL, 2 nothing was run, 3 INCOMPLETE. See README.md.
END
}

report=perf-kit-report.txt limit=900 wanted='' yes='' continued='' list=''
for word; do
	shift
	case $word in
	--sleep=?*) wanted=$(say "${word#*=}" | tr , ' ') ;;
	--yes) yes=1 ;;
	--report=?*) report=${word#*=} ;;
	--continue) continued=1 ;;
	--timeout=?*) limit=${word#*=} ;;
	--list) list=1 ;;
	-h | --help) usage; exit ;;
	-*) die "cannot use $word; see --help" ;;
	*) set -- "$@" "$word" ;;
	esac
done
case $limit in
0* | *[!0-9]* | ???????*) die "cannot use --timeout=$limit: it must be a number from 1 to 999999" ;;
esac
case $report in /*) ;; *) report=$PWD/$report ;; esac
partial=${1:+1}

choose_cases "$@"
[ -z "$list" ] || { say "$cases"; exit; }
choose_kinds
check_machine
check_report
get_consent
open_report

# A case that is left to end puts the machine back itself.
stopped=''
stop() {
	stopped=${stopped:-stopped}
	trap - INT
	printf '\n%s\n' "Stopping once this case has ended. Another Ctrl-C leaves it to end on its own."
}
trap stop INT HUP TERM

run_cases awake "$cases"
for kind in $kinds; do run_cases "$kind" "$(sleepers_for "$kind")"; done

trap '' INT HUP TERM
close_report
