# SPDX-License-Identifier: GPL-2.0
# Turn the kselftest harness's table of fixtures, variants and tests into lines of "program:case".
# A column can be empty, and a long name pushes the others aside.

function flush(    v, t) {
	if (!variants)
		variant[variants = 1] = ""
	for (v = 1; v <= variants; v++)
		for (t = 1; t <= tests; t++)
			print program ":" fixture "." variant[v] test[t]
	variants = tests = 0
}

/^# FIXTURE/ { table = 1; next }
!table || /^#/ { next }
/^---/ { flush(); next }
{
	first = 1
	last = NF
	if (/^[^ ]/)
		fixture = $(first++)
	if (/[^ ]$/)
		test[++tests] = $(last--)
	if (first == last)
		variant[++variants] = $first "."
}
END { flush() }
