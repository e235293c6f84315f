# SPDX-License-Identifier: GPL-2.0
# Turn the output of "watch" for one case into its lines of the report, each as soon as it comes.
# The status is 0 for a pass, 1 for a failure, 4 for a skip, 5 if the case needs sleep, 6 if it hangs.

function detail(text) {
	print "    " redact(text)
	fflush()
}

function result(word, why, status) {
	print word, kind, name (why == "" ? "" : ": " redact(why))
	ended = 1
	exit status
}

/^@@ kernel / {
	text = $0
	sub(/^@@ kernel [0-7] /, "", text)
	# Below a warning, drivers tell of networks and devices, and of every CPU that comes and goes.
	if ($3 <= 4 || text ~ /perf|PMU|NMI/)
		detail("kernel: " text)
	if ($3 <= 4 && text ~ SPLAT)
		splat = 1
	next
}
/^@@ result / {
	# The others are counts that only the emulated PMU gives.
	if ($3 !~ /_pmu$/)
		detail(sprintf("%-16s %12.0f ns", $3, $4))
	next
}
/^@@ hung/ { result("FAIL", "it did not end in " $3 " seconds", 6) }
/^@@ end / {
	if (splat)
		result("FAIL", "the kernel reported a fault", 1)
	if (name ~ /^bench:/)
		$3 ? result("SKIP", "the benchmark could not run", 4) : result("TIME", "", 0)
	if (tap == "")
		result("FAIL", "it gave no result, and ended with " $3, 1)
	if (tap ~ /^not |# XPASS/)
		result("FAIL", "", 1)
	if ($3)
		result("FAIL", "it ended with " $3, 1)
	if (kind == "awake" && tap ~ /# SKIP set PERF_TEST_SLEEP=/)
		result("SKIP", "needs the machine to sleep", 5)
	if (sub(/^[^#]*# (SKIP|XFAIL) */, "", tap))
		result("SKIP", tap, 4)
	result("PASS", "", 0)
}
/^(not )?ok / { tap = $0; next }
/^$|^TAP version|^1\.\.|^# +(Starting|RUN|OK|FAIL|SKIP|PASSED:|FAILED:|Totals:) |skipped test\(s\) detected/ { next }
{
	sub(/^# */, "")
	detail($0)
}
END {
	if (!ended)
		result("FAIL", "the kit lost track of it", 1)
}
