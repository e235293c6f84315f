# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The user's variables: refuse a value that means nothing. Empty is the same as unset.

# accept PATTERN WHAT NAME...
accept() {
	local name
	for name in "${@:3}"; do
		[[ ! ${!name:-} || ${!name} =~ ^($1)$ ]] || die "cannot use $name=${!name}: it must be $2"
	done
}
accept '0|1' '1 or 0' ABORT BUSY CONTINUE DEFAULT FORCE KVM ONE_THREAD RT SIGNOFF SKIP STOCK
accept '[1-9][0-9]{0,6}' 'a number from 1 to 9999999' JOBS MINUTES RUNS SLEEP_MS
accept '0|[1-9][0-9]{0,8}' 'a number of at most 9 digits' SEED TIMEOUT
accept 'intel|hybrid|intel-vm|amd|amd-v2|no-pmu' 'intel, hybrid, intel-vm, amd, amd-v2 or no-pmu' MACHINE
accept 'stable|promise|all' 'stable, promise or all' SET
accept 'mem|idle|disk' 'mem, idle or disk' SLEEP
accept 'thorough|fast' 'thorough or fast' MODE
accept 'perf|all|none' 'perf, all or none' KASAN

# Only the x86 guest has a choice of either.
if [ "${MACHINE:-}${SLEEP:-}" ]; then
	[[ " ${ARCH:=x86_64} " =~ \ x86(_64)?\  ]] || die "MACHINE= and SLEEP= need ARCH=x86_64"
fi
# In "make KERNEL=~/linux", not every shell expands the tilde.
for name in KERNEL CONFIG OUT EXPECTED TO NOTES REPLIES; do
	[[ ${!name:-} != \~/* ]] || printf -v $name %s "$HOME/${!name#*/}"
done
[ -z "${KERNEL:-}" ] || KERNEL=$(realpath -ms "$KERNEL")
[[ ! ${EXPECTED:-} || -f $EXPECTED ]] || die "EXPECTED=$EXPECTED is not a file"
jobs=${JOBS:-$(nproc)}
