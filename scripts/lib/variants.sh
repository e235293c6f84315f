# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Sourced by export: what another base shares with the main series, and what it does not.

# named FILE LIST: print the name in LIST that has that file name.
named() { awk -F / -v name="$1" '$NF == name' "$2"; }

# shares COMMIT PATCH: applied exactly to its parent, the patch gives its tree and message.
shares() {
	local again
	again=$(onto=$1~ apply "$2") &&
		[ "$(kgit log -1 --format=%T%B "$again")" = "$(kgit log -1 --format=%T%B "$1")" ] &&
		without_fuzz "$1~" "$1" "$2"
} 2>/dev/null

# follow_names SERIES MAIN NEW: print SERIES with each patch under its name in the list NEW.
# One that is not there is commented out, if the list MAIN has it.
follow_names() {
	awk '
	function file(name) { sub(/.*\//, "", name); return name }
	FILENAME == ARGV[1] { main[file($0)] = $0; next }
	FILENAME == ARGV[2] { new[file($0)] = $0; next }
	match($0, /^[ \t#]*[^ \t#]+\.patch/) && (rest = substr($0, RLENGTH + 1)) ~ /^([ \t]+(#|-p1).*|[ \t\r]*)$/ {
		name = substr($0, 1, RLENGTH)
		out = name ~ /#/
		sub(/^[ \t#]*/, "", name)
		name = file(name)
		if (name in new) $0 = new[name] rest
		else if (!out && name in main) $0 = "# " main[name] rest
	}
	1' "$2" "$3" "$1"
}

# originals MAIN NEW: print the file of that name. Only a person may renew a line.
originals() {
	local name original sum
	while read -r name; do
		original=$(named "${name##*/}" "$1")
		[[ $original && $name != "$original" ]] || continue
		sum=$(recorded "$original")
		echo "${sum:-$(gist "$repo/patches/$original")}  $original"
	done <"$2"
}
