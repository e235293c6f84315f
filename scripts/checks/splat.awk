# SPDX-License-Identifier: GPL-2.0
# The kernel messages that tell of a fault, for the verdict and for the kit.
BEGIN {
	SPLAT = "BUG[: ]|WARNING|INFO: |Oops|Kernel panic|UBSAN|Call [Tt]race|cut here|" \
		"Internal error|Unable to handle|general protection|list_(add|del) |unchecked MSR access error"
}
