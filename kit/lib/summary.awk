# SPDX-License-Identifier: GPL-2.0
# Copy a report, with a new summary on top and each result ahead of its details.
#   state      running, ended, stopped or hung
#   available  the kinds of sleep that the machine has
#   partial    set if the user has chosen the cases
# The status is 0 for PASS, 1 for FAIL and 3 for anything else.

function add(line) {
	entry[++entries] = line
	details[entries] = held
	held = running = ""
}

function add_cut_short() {
	if (running != "")
		add("FAIL " running ": the run ended here, by a hang, a crash, a power cut or a signal")
}

function count(line,    field, why) {
	split(line, field, " ")
	total[field[1]]++
	total[field[1], field[2]]++
	if (field[1] == "FAIL")
		failures = failures "  " substr(line, 6) "\n"
	if (field[1] != "SKIP")
		return
	why = substr(line, index(line, ": ") + 2)
	if (!skips[why]++)
		reason[++reasons] = why
	if (why ~ /RTC alarm|^too few CPUs|^CPUs cannot be taken offline/ && skips[why] == 1)
		gap("Cases were skipped: " why ".")
}

function gap(text) { gaps = gaps "  " text "\n" }

function find_gaps(    kinds, n, i, ran) {
	if (state != "ended")
		gap(state == "hung" ? "The run ended at a case that hung." : "The run was interrupted.")
	n = split(available, kinds, " ")
	if (!n)
		gap("This machine has no kind of sleep, so no suspend was tested.")
	for (i = 1; i <= n; i++) {
		ran = total["PASS", kinds[i]] + total["FAIL", kinds[i]]
		if (!ran)
			gap(TITLE[kinds[i]] " was not tested.")
		else if (ran <= total["SKIP", kinds[i]])
			gap(TITLE[kinds[i]] " was skipped in half of its cases or more.")
	}
}

function sum_up(    kinds, i) {
	find_gaps()
	status = total["FAIL"] ? 1 : gaps != "" ? 3 : 0
	if (status == 1)
		print "Result: FAIL"
	else if (status == 3)
		print "Result: INCOMPLETE. No case failed, but this is not a pass."
	else
		print "Result: PASS" (partial ? ", of the chosen cases only" : "")
	printf "%s\n%-16s %7s %7s %7s\n", gaps, "", "passed", "failed", "skipped"
	split("awake idle mem disk", kinds, " ")
	for (i = 1; i <= 4; i++)
		printf "%-16s %7d %7d %7d\n", TITLE[kinds[i]], total["PASS", kinds[i]],
			total["FAIL", kinds[i]], total["SKIP", kinds[i]]
	if (failures != "")
		printf "\nFailed:\n%s", failures
	if (reasons)
		print "\nSkipped:"
	for (i = 1; i <= reasons; i++)
		printf "%6d  %s\n", skips[reason[i]], reason[i]
	print "\nNew kernel messages: " messages + 0 ". Each is under its case. They are the warnings and worse,"
	print "and the others that mention perf, a PMU or an NMI."
}

BEGIN {
	TITLE["awake"] = "Without sleep"
	TITLE["idle"] = "Suspend to idle"
	TITLE["mem"] = "Suspend to RAM"
	TITLE["disk"] = "Hibernation"
}
/^== Machine$/ { part = "machine" }
part == "machine" { machine = machine $0 "\n" }
/^== Results$/ { part = "results"; next }
part != "results" { next }

/^RUN / { add_cut_short(); running = substr($0, 5) }
/^(PASS|FAIL|SKIP|TIME) / {
	add($0)
	sub(/:$/, "", $3)
	if ($2 != "awake")
		slept[$3 ":"] = 1
}
/^    / {
	messages += /^    kernel: /
	if (running != "")
		held = held $0 "\n"
	else
		details[entries] = details[entries] $0 "\n"
}

END {
	add_cut_short()
	for (i = 1; i <= entries; i++) {
		split(entry[i], words, " ")
		# This is a skip only for as long as the case has not slept, and will not.
		if (entry[i] ~ /: needs the machine to sleep$/ && (state == "running" || words[3] in slept))
			entry[i] = ""
		else
			count(entry[i])
	}
	print "perf events across CPU hotplug and sleep: a report of the test kit\n"
	status = 3
	if (state == "running") {
		print "Result: UNFINISHED. This is not a pass."
		print "  The last line that begins with RUN names the case that the run had come to."
		print "  To go on after that case, run the same command with --continue."
	} else
		sum_up()
	print "\nThe cases hardware:*pebs*, *lbr*, *ibs* and *intel_pt* had never run on such hardware when"
	print "this kit was made. A failure in one of them can be a fault of the case.\n"
	printf "%s", machine
	for (i = 1; i <= entries; i++)
		printf "%s%s", entry[i] == "" ? "" : entry[i] "\n", details[i]
	exit status
}
