# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# Write the report. It grows by appending, and only rewrite() replaces it, in one step.

# redacting AWK-ARGUMENT...
redacting() { PRIVATE=$private awk -f "$kit/lib/redact.awk" "$@"; }
# shellcheck disable=SC2016
redact() { redacting -e '{ print redact($0) }'; }

check_report() {
	private=$(private_names)
	[ -w "${report%/*}/" ] || die "cannot write in ${report%/*}/"
	if [ -z "$continued" ]; then
		! stat "$report" >/dev/null 2>&1 ||
			die "$report exists. Add to it with --continue, or choose another with --report="
	elif [ ! -f "$report" ] || ! grep -qx '== Results' "$report"; then
		die "there is no report to continue at $report"
	elif identity | redact | grep -qvxFf "$report"; then
		die "$report is of another kernel or another kit"
	fi
}

# rewrite STATE: put a new summary on top. The status is that of summary.awk.
rewrite() {
	local new status
	new=$(mktemp "$report.XXXXXX") || die "cannot write beside $report"
	awk -v state="$1" -v available="$available" -v partial="$partial" \
		-f "$kit/lib/summary.awk" <"$report" >"$new"
	status=$?
	{ grep -qx '== Results' "$new" && chmod 644 "$new" && sync "$new" && mv "$new" "$report"; } ||
		{ rm -f "$new"; die "cannot write $report"; }
	sync "${report%/*}/"
	return $status
}

# Also set "finished" to the KIND/CASE of each result so far.
open_report() {
	[ "$continued" ] || { say "== Machine"; describe_machine | redact; say; say "== Results"; } >"$report" ||
		die "cannot write $report"
	rewrite running
	finished=$(awk '/^(PASS|FAIL|SKIP|TIME) / { sub(/:$/, "", $3); printf "%s/%s ", $2, $3 }' <"$report")
}

# announce KIND CASE
announce() {
	say "RUN $1 $2" >>"$report" || die "cannot write $report"
	sync "$report"
}

# record KIND CASE: append what "watch" has seen of it.
record() { redacting -v kind="$1" -v name="$2" -f "$kit/lib/splat.awk" -f "$kit/lib/record.awk" >>"$report"; }

close_report() {
	local status
	rewrite "${stopped:-ended}"
	status=$?
	say
	sed '/^== /,$d' <"$report"
	say "The report is $report. Read it before you pass it on."
	return $status
}
