# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# Say what will happen, and find out what the user allows.

# Set "available" to the kinds of sleep that the machine has, and "kinds" to those to ask about.
choose_kinds() {
	local kind why
	available='' kinds=''
	set -f
	for kind in $wanted; do
		[ "$wanted" = none ] || has 'idle mem disk' "$kind" ||
			die "cannot use '$kind' in --sleep=: it takes any of idle, mem and disk, or else none"
	done
	set +f
	for kind in idle mem disk; do
		if ! has_sleep $kind; then
			! has "$wanted" $kind || die "cannot use --sleep=$kind on this machine: $why"
			continue
		fi
		available="$available $kind"
		if has "$wanted" $kind || { [ -z "$wanted" ] && [ "$yes$kind" != 1disk ]; }; then
			kinds="$kinds $kind"
		fi
	done
}

# tell_plan CASE...
tell_plan() {
	cat <<END
This runs the cases, $# in all, as root. Save your work, and use no machine that others rely on.

- It takes CPUs offline and back, many times. A task or cpuset that is bound to a CPU can lose it.
- It changes the NMI watchdog, SMT, perf's sysctls and tracing, makes cgroups, and loads the
  module perf_test_pmu if there is one. Each case puts back what it has changed.
- Its cases for PEBS, LBR, IBS and PT have never run on hardware that has those.
END
	has_series || cat <<END
- THIS KERNEL LACKS THE SERIES. Cases will fail, and those that provoke its faults can crash it
  or corrupt its memory. Reboot afterwards.
END
	! has "$kinds" idle || say "- It suspends to idle, dozens of times. The RTC's alarm wakes the machine."
	! has "$kinds" mem || say "- It suspends to RAM, dozens of times. The RTC's alarm wakes the machine."
	! has "$kinds" disk || cat <<END
- It hibernates, dozens of times, which takes hours. Each time it writes the memory to swap
  and powers off. The machine must power on at the RTC's alarm and boot this kernel unattended.
END
	[ "$kinds" ] || say "- It does not sleep, so the result cannot be PASS."
	say "- It writes $report, and sends nothing anywhere."
	case $(stat -f -c %T "${report%/*}/") in
	tmpfs | ramfs) say "  That is in memory, and would not outlast a crash. --report= chooses another place." ;;
	esac
	say
}

ask() {
	local answer
	printf '%s [y/N] ' "$1"
	read -r answer || say
	case $answer in [yY] | [yY][eE][sS]) ;; *) false ;; esac
}

# Leave in "kinds" those that the user allows.
get_consent() {
	local suspends=${kinds% disk} allowed=''
	# shellcheck disable=SC2086
	tell_plan $cases
	[ -z "$yes" ] || return 0
	[ -t 0 ] || die "there is no terminal to ask on, so nothing was done. --yes agrees to the above, but for hibernation"
	ask "Take CPUs offline, and run the tests?" || die "nothing was done"
	if [ "$suspends" ] && ask "Suspend the machine (${suspends# })?"; then allowed=$suspends; fi
	if has "$kinds" disk && ask "Hibernate, which writes to swap and powers off?"; then allowed="$allowed disk"; fi
	kinds=$allowed
}
