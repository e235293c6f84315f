# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# What the machine is and has. Nothing here changes it.
pmus=/sys/bus/event_source/devices cpus=/sys/devices/system/cpu

check_machine() {
	[ "$(id -u)" = 0 ] || die "the tests need root"
	[ -e /proc/sys/kernel/perf_event_paranoid ] || die "this kernel has no perf events, or /proc is not mounted"
	[ -e $cpus/online ] || die "/sys is not mounted"
	# Each case takes its kernel messages from this descriptor.
	{ command exec 4</dev/kmsg && "$kit/watch" <&4; } 2>/dev/null || die "cannot read the kernel's log, /dev/kmsg"
}

# offers FILE WORD
offers() {
	local line
	[ -r "$1" ] && read -r line <"$1" && case $line in *"$2"*) ;; *) false ;; esac
}

# has_sleep KIND: if not, "why" says why.
has_sleep() {
	why="the kernel or the firmware does not offer it"
	case $1 in
	idle) offers /sys/power/state freeze ;;
	mem) offers /sys/power/mem_sleep deep ;;
	disk)
		offers /sys/power/state disk || return
		why="there is no swap to resume from"
		grep -qs ^/ /proc/swaps && ! grep -qsx 0:0 /sys/power/resume ;;
	esac
}

has_series() { [ -e $pmus/software/hotplug ]; }

# What must be the same for a report to be continued.
identity() {
	say "Kit: $(cat "$kit/version")"
	say "Kernel: $(uname -srm)"
	if has_series; then
		say "Series in the kernel: yes; a kernel does not tell which version"
	else
		say "Series in the kernel: no, or only its fixes"
	fi
}

# settings TITLE DIRECTORY FILE...: print a line with the values of those that are there.
settings() {
	local line=$1 directory=$2 file value
	shift 2
	for file; do
		if [ -r "$directory/$file" ] && read -r value <"$directory/$file"; then line="$line ${file#caps/}=$value"; fi
	done
	say "$line"
}

describe_machine() {
	local pmu kind why
	identity
	# One line for each kind of CPU. On Arm, this file can also have the board's serial number.
	awk -F '\t*: ' '
		$1 ~ /^(model name|cpu family|model|stepping|microcode|CPU (implementer|variant|part|revision))$/ {
			cpu = cpu ", " ($1 == "model name" ? "" : $1 " ") $2
			sub(/, CPU /, ", ", cpu)
		}
		$1 == "flags" && / hypervisor/ { cpu = cpu ", under a hypervisor" }
		!NF && cpu { count[cpu]++; cpu = "" }
		END { for (cpu in count) print "CPU: " count[cpu] " x" substr(cpu, 2) }' /proc/cpuinfo
	settings CPUs: $cpus online possible smt/control
	# The shell's "read" takes a byte at a time, which a number in a sysctl does not allow.
	say "Settings: $(cd /proc/sys/kernel && grep -sH . nmi_watchdog perf_* tainted | tr : = | xargs)"
	for pmu in "$pmus"/*; do
		settings "PMU ${pmu##*/}" "$pmu" hotplug cpus cpumask caps/pmu_name caps/max_precise caps/branches
	done
	for kind in idle mem disk; do
		if has_sleep $kind; then say "Sleep $kind: available"; else say "Sleep $kind: not available: $why"; fi
	done
}

# The names of this machine, one on each line, for redact.awk to take out.
private_names() {
	local host
	read -r host </proc/sys/kernel/hostname
	printf '%s\n' "$host" "${host%%.*}"
	grep -ahs '' /etc/machine-id /sys/class/dmi/id/*_serial /sys/class/dmi/id/*_asset_tag \
		/sys/bus/usb/devices/*/serial /sys/class/nvme/*/serial /sys/block/*/serial \
		/proc/device-tree/serial-number | tr -d '\0' | sed -n 's/^ *//; s/ *$//; /..../p'
}
