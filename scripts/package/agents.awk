# SPDX-License-Identifier: GPL-2.0
# awk -f agents.awk LOG: show what each tool of tests/package/agents saw, on Debian's own kernel and on
# the packaged one. Fail if the former never ran them.
{ sub(/\r$/, "") }

$1 == "#" && $2 == "saw" && NF == 6 {
	if (!($4 in known))
		known[tools[++n] = $4]
	ours = $3 ~ /-perf$/
	saw[ours, $4, $5] = $6
	debian += !ours
}

END {
	if (!debian) {
		print "FAIL: the tools did not run on Debian's own kernel"
		exit 1
	}
	split("start hotplug smt suspend", steps)
	printf "%-18s%14s%14s%14s%14s\n", "Debian's / patched", steps[1], steps[2], steps[3], steps[4]
	for (i = 1; i <= n; i++) {
		printf "%-18s", tools[i]
		for (j = 1; j <= 4; j++)
			printf "%14s", saw[0, tools[i], steps[j]] " / " saw[1, tools[i], steps[j]]
		print ""
	}
}
