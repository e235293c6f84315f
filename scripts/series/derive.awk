# SPDX-License-Identifier: GPL-2.0
# awk -f derive.awk NAMES SERIES: print the default base's SERIES with another base's NAMES.
# A patch that it lacks is commented out. One of its own joins the topic of the patch after it.
function file(name) { sub(/.*\//, "", name); return name }
FILENAME == ARGV[1] { names[++count] = $0; at[file($0)] = count; next }
!NF || $1 ~ /^#/ { print; next }
!(file($1) in at) { print "# " $1; next }
{ while (done < at[file($1)]) print names[++done] }
END { while (done < count) print names[++done] }
