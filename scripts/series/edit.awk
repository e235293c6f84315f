# SPDX-License-Identifier: GPL-2.0
# awk -f edit.awk NAMES SERIES EDITS: print SERIES with its comments, and with other patches.
# NAMES has the name on each of its lines. EDITS has each name after "=" (stays), "-" or "+".
# A new name takes the line of one that went, or else follows its predecessor.
FILENAME == ARGV[1] { if ($0 != "") slot[++slots] = FNR; next }
FILENAME == ARGV[2] { text[lines = FNR] = $0 "\n"; if (/\r$/) cr = "\r"; next }
/^=/ { last = slot[++seen]; used = seen }
/^-/ { text[slot[++seen]] = "" }
/^\+/ {
	if (used < seen) last = slot[++used]
	else if (!last) last = slots ? slot[1] - 1 : lines + 0
	text[last] = text[last] substr($0, 2) cr "\n"
}
END { for (i = 0; i <= lines; i++) printf "%s", text[i] }
