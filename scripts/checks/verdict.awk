# SPDX-License-Identifier: GPL-2.0
# awk -v all=0|1 -f splat.awk -f verdict.awk LOG...
# A log holds kernel messages, TAP (nested by KUnit, or quoted by run_kselftest.sh) and:
#   @@ begin PROGRAM, @@ end STATUS   around the TAP of each program
#   @@ exit STATUS                    the tests are over
#   @@ qemu STATUS                    in a guest's log: QEMU has ended
# NAME.expected, beside NAME.log, says what may skip or fail. With "all", the logs are of
# every guest, so a case that skipped or was excused in all of them fails too.

function fail(what) {
	print "FAIL " label ": " what
	failed++
}

function may_skip(what,    i) {
	for (i in allowed)
		if ("skip " what ~ "^" allowed[i] "$")
			return 1
}

function skip(key, what) {
	if (!may_skip(what))
		return fail("unexpected skip: " what)
	untested[key] = "skipped"
	skipped++
}

# Whether the case has said why it failed, and an entry for it allows every line of that.
function excused(key,    i, cut, line, cause, covered) {
	for (i in allowed) {
		cut = index(i, " # ")
		if (!cut || "fail " key !~ "^" substr(i, 1, cut - 1) "$")
			continue
		cause = "^(" substr(i, cut + 3) ")$"
		covered = 0
		for (line in said)
			if (!(covered = line ~ cause))
				break
		if (covered)
			return 1
	}
}

# Keep a line that is not TAP, for the next result. The harness's lines around a case give no cause.
function note(line) {
	if (length(notes) < 2000)
		notes = notes "\n    " line
	if (line ~ /^# +RUN /)
		split("", said)
	else if (line !~ /^# +FAIL /) {
		sub(/^# */, "", line)
		said[line]
	}
}

# Close a nesting level, and return how many results it had.
function close_level(level,    n) {
	n = count[level] + 0
	if ((level in plan) && plan[level] != n)
		fail(program ": planned " plan[level] " tests, reported " n)
	delete plan[level]
	delete count[level]
	delete parent[level]
	return n
}

function result(line, level,    name, key, bad, nested) {
	count[level]++
	bad = line ~ /^not / || line ~ /# XPASS/
	nested = close_level(level + 1)
	name = line
	sub(/^(not )?ok( [0-9]+)? */, "", name)
	if (level > 1)
		name = parent[level] "." name
	key = program " " name
	sub(/ *#.*/, "", key)

	if (nested && (!bad || failed > failed_before[level]))
		ran[key]	# the sum of a KUnit suite or of a test's parameters
	else if (!bad && toupper(line) ~ /# SKIP/)
		skip(key, program " " name)
	else if (bad && excused(key)) {
		print "KNOWN " label ": " key
		untested[key] = "excused"
		known++
	} else {
		ran[key]
		ran[program]
		if (bad)
			fail(program " " name notes)
		else
			passed++
	}
	failed_before[level] = failed_before[level + 1] = failed
	notes = ""
	split("", said)
	reported++
}

function end_program(status) {
	if (!(0 in plan))
		fail(program ": no TAP plan" notes)
	close_level(0)
	if (status != "0" && !(status == "4" && skipped > skipped_at_begin) &&
	    (failed + known == failed_at_begin || status !~ /^[0-9]+$/))
		fail(program ": ended with " status notes)
	program = ""
}

function tap(line,    level) {
	match(line, /^ */)
	level = int(RLENGTH / 4)
	line = substr(line, RLENGTH + 1)
	if (line ~ /^(not )?ok( |$)/)
		result(line, level)
	else if (line ~ /^1\.\.[0-9]+/) {
		plan[level] = substr(line, 4) + 0
		if (!plan[level] && toupper(line) ~ /# SKIP/) {
			skip(program, program substr(line, 5))
			reported++
		} else if (!plan[level] && !level)
			fail(program ": has no test to run")
	} else if (line ~ /^Bail out!/)
		fail(program ": " line)
	else if (line ~ /^# Subtest: /)
		parent[level] = substr(line, 12)
	else if (line != "" && line !~ /^K?TAP version/)
		note(line)
}

function judge(file,    line, held, splat, finished, rebooted, qemu, before, list, quoted, lines, n, i) {
	split("", allowed)
	label = list = file
	sub(/(\.log)?$/, ".expected", list)
	while ((getline line < list) > 0)
		if (sub(/[ \t\r]*$/, "", line) && line ~ /^(skip|fail) /)
			allowed[line] = line
	gsub(/.*\/|\.log$/, "", label)
	before = failed
	reported = 0
	program = held = splat = finished = rebooted = qemu = ""
	while ((getline line < file) > 0) {
		gsub(/\r/, "", line)
		if (line !~ /^(@@ qemu .*)?$/)
			lines[++n] = line
		# A kernel message can cut a program's line in two.
		if (match(line, /\[ *[0-9]+\.[0-9][0-9][0-9][0-9][0-9][0-9]\]/)) {
			held = held substr(line, 1, RSTART - 1)
			line = substr(line, RSTART)
			if (splat == "" && line ~ SPLAT)
				splat = line
			if (line ~ /reboot: Restarting system/)
				rebooted = 1
			continue
		}
		if (line !~ /^@@ /)
			line = held line
		held = ""
		# A program's last line may lack its newline.
		sub(/^.*@@ /, "@@ ", line)
		if (line ~ /^@@ begin /) {
			if (program != "")
				fail(program ": did not finish" notes)
			program = substr(line, 10)
			notes = quoted = ""
			split("", said)
			split("", plan)
			split("", count)
			failed_at_begin = known + (failed_before[0] = failed_before[1] = failed)
			skipped_at_begin = skipped
		} else if (line ~ /^@@ end /)
			end_program(substr(line, 8))
		else if (line ~ /^@@ exit /)
			finished = substr(line, 9)
		else if (line ~ /^@@ qemu /)
			qemu = substr(line, 9)
		else if (line ~ /^# selftests: /)
			quoted = !split("", plan)
		else if (program != "")
			tap(!quoted ? line : line ~ /^# / ? substr(line, 3) : "# " line)
	}
	close(file)

	if (splat != "")
		fail("kernel splat: " splat)
	if (program != "")
		fail(program ": hung or crashed" notes)
	else if (!reported && qemu + 0) {
		fail("the guest could not be made, or did not get to its first test:")
		# That is enough for what a failed step shows of its own log.
		for (i = n > 30 ? n - 29 : 1; i <= n; i++)
			print "    " lines[i]
	} else if (!reported)
		fail("no test reported a result")
	else if (finished != "0")
		fail("did not get to the end of its tests")
	else if (qemu != "" && (qemu != "0" || !rebooted))
		fail("did not reboot")
	if (failed > before)
		print "See " file
}

BEGIN {
	passed = failed = skipped = 0
	for (i = 1; i < ARGC; i++)
		judge(ARGV[i])
	label = "every guest"
	for (key in untested)
		if (all && !(key in ran))
			fail(untested[key] " " key)
	if (!passed && !failed)
		fail("nothing passed")
	print passed " passed, " failed " failed, " skipped " skipped" (known ? ", " known " known to fail" : "")
	exit failed != 0
}
