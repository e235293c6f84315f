# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Sourced by every script: locations, messages and long-running steps.
set -euo pipefail
shopt -s nullglob inherit_errexit
export LC_ALL=C
# The variables of "make test ARCH=x86" must not reach the kernel's make.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 1; }
sum() { sha256sum | cut -c-64; }
on_debian() { command -v dpkg-query >/dev/null; }
# plain FILE: print it with no byte-order mark, carriage return or trailing space.
plain() { sed -E 's/^\xef\xbb\xbf//; s/\s+$//' "$1"; }

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scripts=$repo/scripts
. "$scripts/lib/variables.sh"
. "$scripts/lib/guest.sh"
. "$scripts/lib/bases.sh"
cache=$(realpath -m "${PERF_SERIES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-series}")
choose_base
logs=$base_cache/logs
export PERF_SERIES_CACHE=$cache CCACHE_DIR=$cache/ccache CCACHE_MAXSIZE=20G
# Then a miss is not preprocessed twice, which is a third of its time.
export CCACHE_DEPEND=1
mkdir -p "$logs" "$cache/downloads"
tmp=$(mktemp -d "$cache/tmp.XXXXXX")
trap 'rm -rf "$tmp"' EXIT

# lock NAME: wait until no other script holds NAME, and hold it until exit.
lock() {
	local fd
	exec {fd}>"$cache/.$1.lock"
	flock -n "$fd" || { say "Waiting for another run to release '$1'"; flock "$fd"; }
}

# ticker TITLE LOG: show the end of LOG every 30 seconds, until end of input.
ticker() {
	local seconds=0
	while read -rt 30 || [ $? -gt 128 ]; do
		say "  $1, $((seconds += 30))s: $(tail -n 1 "$2" | tr -d '\r\0' | cut -c-70)"
	done
}

# step TITLE LOG COMMAND...: run a long command into LOG, showing progress.
step() {
	say "$1 (log: $2)"
	# shellcheck disable=SC2094
	"${@:3}" 8> >(ticker "$1" "$2" >/dev/null) >"$2" 2>&1
}

# must TITLE LOG COMMAND...: a step whose failure ends the script.
must() { step "$@" || { tail -n 25 "$2" >&2; die "$1 failed; see $2"; }; }

# once KEY COMMAND...: skip a check that has passed with the same inputs, and the same $common.
once() {
	local stamp
	stamp=$cache/passed/$(sum <<<"${common:-} $*")
	[ -e "$stamp" ] || { "${@:2}"; install -D /dev/null "$stamp"; }
}

# verdict LOG...: count the TAP cases in the logs, and fail on anything amiss.
verdict() { awk -v all="${every_guest:-0}" -f "$scripts/checks/splat.awk" -f "$scripts/checks/verdict.awk" "$@"; }
