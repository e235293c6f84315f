# SPDX-License-Identifier: GPL-2.0
# awk -v arch=ARCH -f report.awk kernel=stock LOG... kernel=patched LOG...
# The names in the logs that follow prefix=TEXT get that prefix.
# Print the "@@ result NAME VALUE" lines of both kernels side by side, and fail
# if one is missing or over its limit.

function get(which, name) {
	if ((which, name) in figures)
		return figures[which, name]
	print "FAIL: the " which " kernel reported no " name
	exit 1
}

function heading(title) {
	printf "\n%-48s %11s %11s %6s  %s\n", title, "stock", "patched", "ratio", "limit"
}

# Fetch a figure of both kernels, less another if there is one, over a divisor.
function take(name, less, divisor) {
	stock = (get("stock", name) - (less ? get("stock", less) : 0)) / (divisor ? divisor : 1)
	patched = (get("patched", name) - (less ? get("patched", less) : 0)) / (divisor ? divisor : 1)
}

function take_patched(name) {
	stock = ""
	patched = get("patched", name)
}

function number(value) {
	return value == "" ? "-" : sprintf(value < 100 && value != int(value) ? "%.2f" : "%.0f", value)
}

function row(title, limit, within) {
	if (limit != "") {
		limits++
		failed += !within
		limit = "  " limit (within ? "" : "  FAIL")
	}
	printf "%-48s %11s %11s %6s%s\n", title, number(stock), number(patched),
	       (stock + 0 > 0 ? sprintf("%.3f", patched / stock) : "-"), limit
}

function plain(title, name) {
	take(name)
	row(title)
}

# A limit of 1.00 is to the nearest percent; the others are exact.
function ratio(title, limit, name, less, divisor) {
	take(name, less, divisor)
	row(title, sprintf("%.2f", limit), stock > 0 && patched > 0 &&
	    (limit == 1 ? patched < 1.005 * stock : patched <= limit * stock))
}

# The limit is arm64's. On x86 it is to be no worse than stock.
function target(title, limit, name, less, divisor) {
	ratio(title, x86 ? 1 : limit, name, less, divisor)
}

function at_most(title, name, more) {
	take(name)
	row(title, "stock" (more ? " + " more : ""), patched <= stock + more)
}

# A stock kernel's events are dead when their CPU returns, so it has nothing to do for
# them. Putting them back on may take as long as it takes stock to take them off.
function irqoff(title, name,    most) {
	take(name "_down")
	most = stock
	row(title ", down", "stock", patched > 0 && patched <= most)
	take(name "_up")
	row(title ", up", "stock's down", patched > 0 && patched <= most)
}

function none(title, name) {
	take(name)
	row(title, "patched = 0", patched == 0)
}

# The sum of the patched kernel's figures of this kind, over all loads.
function none_in_any_load(title, kind,    key) {
	take_patched(kind "_cycle_10000")
	patched = 0
	for (key in figures)
		if (index(key, "patched" SUBSEP kind "_") == 1)
			patched += figures[key]
	row(title, "patched = 0", patched == 0)
}

function operations() {
	heading("Instructions per operation")
	target("switch, no events", 1.00, "switch_bare")
	target("perf's share, one inherited event", 0.30, "switch_inherit", "switch_bare")
	target("perf's share, the same, pinned and notify_state", 0.30, "switch_pinned", "switch_bare")
	take("notify_state")
	row("  the kernel has notify_state", "only patched", stock == 0 && patched == 1)
	target("perf's share, an event in each task", 0.85, "switch_task", "switch_bare")
	target("perf's share, an event in each cgroup", 1.00, "switch_cgroup", "switch_bare")
	target("read()", 0.92, "read")
	target("read() of a group of 4", 1.00, "read_group")
	target("sampled fault", 1.00, "fault")
	target("open and close", 1.00, "open_close")
}

# The patched kernel's figure for a large load is at most so many times that for a small one.
function growth(title, limit, large, small, less,    base, stock_base) {
	take(small, less)
	base = patched
	stock_base = stock
	take(large, less)
	stock /= stock_base
	patched /= base
	row(title, "patched <= " limit, patched > 0 && patched <= limit)
}

function beside(title, name) {
	ratio(title ", beside 20", 1.00, name "_20")
	ratio("  beside 2000", 0.10, name "_2000")
	growth("  2000 against 20", 2, name "_2000", name "_20")
}

function many() {
	heading("Instructions beside many events")
	beside("enable and disable", "toggle")
	beside("the same, a group of 4", "toggle_group")
	beside("open enabled and close", "reopen")
	beside("cgroup switch", "switch_beside")
	ratio("  beside none", 1.00, "switch_beside_0")
	ratio("open, enable, read and close 1000", 1.00, "lifetime_1000")
	take_patched("lifetime_10000")
	patched /= get("patched", "lifetime_1000")
	row("  10000 against 1000", "patched <= 12", patched <= 12)
	if (!x86)
		return
	ratio("migrate 250 scoped events", 1.00, "migrate_250", "migrate_0")
	ratio("  1000", 0.10, "migrate_1000", "migrate_0")
	growth("  1000 against 250", 5, "migrate_1000", "migrate_250", "migrate_0")
}

# Ten times the load may cost twelve times as much. @most is the limit against stock.
function feature(title, name, size, most) {
	ratio(title ", " size, most, name "_" size)
	ratio("  " 10 * size, most, name "_" 10 * size)
	growth("  " 10 * size " against " size, 12, name "_" 10 * size, name "_" size)
}

function features() {
	heading("Instructions per use of a feature")
	feature("fdinfo of each event", "fdinfo", 200, MORE_LINES)
	feature("poll(), none ready", "poll", 200, RUN_NOISE)
	feature("poll(), woken", "poll_wake", 200, RUN_NOISE)
	feature("epoll, adding", "epoll_add", 200, RUN_NOISE)
	feature("epoll, woken", "epoll_wake", 200, RUN_NOISE)
	feature("fork and exit", "fork", 200, RUN_NOISE)
	feature("the same, bound to other CPUs", "fork_bound", 200, RUN_NOISE)
	feature("the same, with one ring buffer", "fork_ring", 200, 0.20)
	growth("fdinfo of an event, 2000 copies against 200", 12, "fdinfo_copies_2000", "fdinfo_copies_200")
	feature("perf stat -a", "stat", 20, RUN_NOISE)
	feature("  with --allow-offline", "stat_offline", 20, MORE_CPUS)
	feature("perf stat -I", "interval", 20, RUN_NOISE)
	feature("  with --allow-offline", "interval_offline", 20, MORE_CPUS)
	feature("  with pinned events", "interval_pinned", 20, RUN_NOISE)
	feature("perf stat -p, threads", "stat_threads", 20, 1.10)
	feature("perf record -a", "record", 20, RUN_NOISE)
	feature("  with --allow-offline", "record_offline", 20, MORE_CPUS)
	feature("perf record -p, threads", "record_threads", 20, RUN_NOISE)
	feature("libbpf's perf_buffer", "perf_buffer", 4, RUN_NOISE)
	feature("  with offline CPUs", "perf_buffer_offline", 4, MORE_CPUS)
	ratio("perf stat -e 'syscalls:*' true, elapsed", 0.35, "syscalls")
	ratio("  of which asleep", 0.20, "syscalls", "syscalls_work")
}

# The host's other work is in these, so only the large gains have a limit.
function elapsed() {
	heading("Nanoseconds of emulation")
	plain("switch, no events", "ns_switch_bare")
	plain("switch, one inherited event", "ns_switch_inherit")
	plain("switch, an event in each task", "ns_switch_task")
	plain("read()", "ns_read")
	plain("open and close", "ns_open_close")
	ratio("enable and disable, beside 2000", 0.10, "ns_toggle_2000")
	ratio("the same, a group of 4", 0.10, "ns_toggle_group_2000")
	ratio("open enabled and close, beside 2000", 0.10, "ns_reopen_2000")
	ratio("cgroup switch, beside 2000", 0.10, "ns_switch_beside_2000")
	plain("open, enable, read and close 1000", "ns_lifetime_1000")
}

function cycles(    linear) {
	heading("Instructions per hotplug cycle")
	ratio("no events on the CPU", NOISE, "cycle_0")
	ratio("10000 events on another CPU", NOISE, "cycle_other")
	ratio("a cycles event, reopened on stock", NOISE, "cycle_counter")
	ratio("100 events on the CPU", NOISE, "cycle_100")
	ratio("1000 events on the CPU", x86 ? 1.03 : 1.00, "cycle_1000")
	ratio("10000 events on the CPU", PUT_BACK, "cycle_10000")
	take("cycle_1000", "cycle_100", 900)
	row("  each event from 100 to 1000")
	linear = 1.25 * patched
	ratio("  each event from 1000 to 10000", PUT_BACK, "cycle_10000", "cycle_1000", 9000)
	row("  the same, for linear growth", sprintf("%.0f", linear), patched <= linear)
	ratio("2000 cgroups, an event each", 1.00, "cycle_cgroups")
}

function suspends() {
	heading("Instructions per suspend")
	ratio("no events", NOISE, "suspend_0")
	ratio("a cycles event on each CPU, reopened on stock", NOISE, "suspend_counters")
	# Stock does nothing for these, so there is no ratio to hold.
	take("suspend_10000", "suspend_0", 10000)
	stock = ""
	row("each of 10000 events on the last CPU", 1000, patched <= 1000)
}

function accesses() {
	heading("PMU register accesses")
	at_most("switch, no events", "switch_bare_pmu")
	at_most("switch, one inherited event", "switch_inherit_pmu")
	at_most("switch, the same, pinned and notify_state", "switch_pinned_pmu")
	at_most("switch, an event in each task", "switch_task_pmu")
	at_most("switch, an event in each cgroup", "switch_cgroup_pmu")
	take("read_pmu")
	row("read()", "stock, and not 0", patched > 0 && patched <= stock)
	at_most("read() of a group of 4", "read_group_pmu")
	at_most("sampled fault", "fault_pmu")
	at_most("open and close", "open_close_pmu")
	at_most("enable and disable, beside 2000", "toggle_2000_pmu")
	at_most("open enabled and close, beside 2000", "reopen_2000_pmu")
	at_most("cgroup switch, beside 2000", "switch_beside_2000_pmu")
	at_most("migrate 1000 scoped events", "migrate_1000_pmu")
	at_most("cycle, no events", "cycle_0_pmu")
	at_most("cycle, a cycles event, reopened on stock", "cycle_counter_pmu")
	at_most("cycle, 10000 events", "cycle_10000_pmu")
	at_most("cycle, 2000 cgroups", "cycle_cgroups_pmu")
	at_most("suspend, no events", "suspend_0_pmu", PMU_SETUP)
	at_most("suspend, cycles events, reopened on stock", "suspend_counters_pmu", PMU_SETUP)
	at_most("suspend, 10000 events", "suspend_10000_pmu", PMU_SETUP)
}

function interrupts() {
	heading("Longest stretch with interrupts off")
	plain("no events on the CPU, down", "irqoff_0_down")
	plain("no events on the CPU, up", "irqoff_0_up")
	irqoff("10000 events", "irqoff_10000")
	irqoff("10000 events in groups of 100", "irqoff_grouped")
	irqoff("10000 events, half of them mapped", "irqoff_mapped")
	irqoff("2000 cgroups, an event each", "irqoff_cgroups")
	ratio("opening one event beside 10000", 1.00, "irqoff_reopen")
}

function losses() {
	heading("Lost to an outage")
	none("events that stop in a cycle, of 10000", "stopped_cycle_10000")
	none_in_any_load("events that stop, in all loads", "stopped")
	none_in_any_load("events whose two times differ, in all loads", "skewed")
	if (x86)
		return
	none("faults of 50 x 1000, event kept open", "kept_total")
	plain("faults of 50 x 1000, reopened on the uevent", "reopened_total")
	plain("  cycles that lost any, of 50", "reopened_rounds")
	plain("  most lost in one cycle", "reopened_worst")
}

BEGIN {
	x86 = arch == "x86_64"
	NOISE = 1.02		# of a whole cycle or suspend, of which perf is a small part
	RUN_NOISE = 1.05	# of an operation that sleeps or forks
	MORE_CPUS = 1.40	# the same, on four CPUs where stock can use three
	MORE_LINES = 1.35	# an event's fdinfo has 13 lines of its own where stock has 7
	PUT_BACK = x86 ? 1.20 : 1.03	# stock only takes its events off a CPU
	PMU_SETUP = 32		# the last CPU's PMU after sleep, which stock leaves as it is
}

# Of several passes, keep the least cost and all of the losses.
$1 == "@@" && $2 == "result" && NF == 4 {
	if ($3 !~ /^(stopped|skewed)_/)
		$3 = prefix $3
	if ($3 ~ /^(stopped|skewed)_/)
		figures[kernel, $3] += $4
	else if (!((kernel, $3) in figures) || $4 + 0 < figures[kernel, $3])
		figures[kernel, $3] = $4 + 0
}

END {
	operations()
	many()
	cycles()
	if (x86) {
		suspends()
		features()
		accesses()
	} else {
		interrupts()
	}
	losses()
	elapsed()

	heading("Bytes")
	take("size")
	row("struct perf_event", "stock + 16", stock > 0 && patched <= stock + 16)

	printf "\n%d limits met, %d exceeded\n", limits - failed, failed
	exit failed != 0
}
