# SPDX-License-Identifier: GPL-2.0
# Variables on make's command line reach the scripts through the environment.

SCRIPTS := run test check shell export port rebase outdated compare bench mutants stress deb \
	apply unapply list upstream check-series mail kit test-kit
.PHONY: help $(SCRIPTS)
.NOTPARALLEL:

# The variables that each target can use.
GUEST := JOBS MIRROR ARCH MACHINE SLEEP SLEEP_MS KVM ONE_THREAD TIMEOUT APPEND QEMU_ARGS KASAN
run.uses := BASE $(GUEST) STOCK RT
shell.uses := BASE $(GUEST) STOCK RT
test.uses := BASE $(GUEST) STOCK RT FILTER SET TOPIC BUSY RUNS EXPECTED
stress.uses := BASE $(GUEST) RT MINUTES SEED MODE
deb.uses := BASE $(GUEST) SET BUSY RUNS CONFIG FLAVOUR TOOLS EXPECTED
compare.uses := BASE JOBS MIRROR ARCH TIMEOUT APPEND QEMU_ARGS SEED RUNS
bench.uses := JOBS MIRROR ARCH ONE_THREAD TIMEOUT APPEND QEMU_ARGS
mutants.uses := JOBS MIRROR FILTER ONE_THREAD APPEND
check.uses := BASE JOBS MIRROR ARCH KASAN
check-series.uses := JOBS MIRROR FILTER
export.uses := BASE MIRROR FORCE
port.uses := BASE JOBS MIRROR ARCH CONTINUE SKIP ABORT
rebase.uses := $(port.uses) TO DEFAULT
outdated.uses := BASE MIRROR SET
apply.uses := BASE SET TOPIC
list.uses := $(apply.uses)
upstream.uses := $(apply.uses)
kit.uses := BASE JOBS MIRROR ARCH OUT
test-kit.uses := BASE JOBS MIRROR ARCH SLEEP FILTER TIMEOUT APPEND QEMU_ARGS
mail.uses := BASE MIRROR TOPIC PATCH OUT SIGNOFF V NOTES REPLIES

usable = $(sort KERNEL PERF_SERIES_CACHE $(foreach goal,$(MAKECMDGOALS),$($(goal).uses)))
given = $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
# Those of a parent make arrive here too, and may be meant for others.
unusable = $(if $(filter 0,$(MAKELEVEL)),$(filter-out $(usable),$(given)))

define HELP
make run           boot the patched kernel, and show events living through CPU hotplug
make test          static checks, a short compare and test-kit, then KUnit and the kselftests on arm64 and x86-64
make check         the static checks alone
make shell         a prompt in the guest, with the tests in its PATH
make export        write the commits of the kernel tree back to patches/ and series
make port          carry a change from the default base's series to the other bases
make rebase        move a series to TO=<release, tarball or git tree>; CONTINUE=1, SKIP=1, ABORT=1
make outdated      say which bases Debian has a newer release of, and whether the series applies
make compare       run the same programs on the stock and the patched kernel; SEED=, RUNS=
make bench         instructions per operation on the stock and the patched kernel; ARCH=
make mutants       take out one behaviour at a time, and require a test to fail
make stress        race hotplug against everything else; MINUTES=, SEED=, MODE=
make apply         commit the series to the git tree KERNEL=; SET=, TOPIC=
make unapply       revert any release of the series in the git tree KERNEL=
make list          print a plain series file, for git am or quilt; SET=, TOPIC=
make upstream      say of each patch whether it is ours alone, posted by others, or in mainline
make deb           package Debian's kernel with the series, and test it; SET=, FLAVOUR=, CONFIG=, TOOLS=1
make kit           write an archive that tests a real machine; ARCH=, OUT=
make test-kit      test that archive in guests, on both kernels; FILTER=short|long|whole
make check-series  compile each patch alone, and the series in other configurations
make mail          write the series as mails, sending none; TOPIC=, PATCH=, SIGNOFF=1, V=, NOTES=, REPLIES=

BASE=<version>            another kernel than 7.3, such as 6.12; see docs/bases.md
SET=stable|promise|all    only the fixes for stable, only the kernel code of the promise, or everything
ARCH=<name>               one of arm64, x86_64, riscv and powerpc
MACHINE=<name>            the x86 guest: intel, hybrid, intel-vm, amd, amd-v2 or no-pmu
SLEEP=idle|disk           suspend to idle, or hibernation (slow), in place of suspend to RAM on x86
FILTER=<name>             one test program, <program>:<test>, or KUnit suite
TOPIC=<name>              test a kernel with only that topic and what it needs
BUSY=1, RUNS=<n>          test in a guest that has other work; n times in a row
STOCK=1                   the unpatched kernel
RT=1                      PREEMPT_RT
KASAN=all                 KASAN on the whole kernel, not only around perf (slow)
KVM=1                     KVM in place of emulation
KERNEL=<tree or tarball>  your own kernel as the base; its version chooses the series

scripts/tree prints the path of the kernel tree. See docs/building.md for more.
endef

help:
	@:$(info $(HELP))

$(SCRIPTS):
	$(if $(unusable),$(error make $@ cannot use $(addsuffix =,$(unusable)); it takes $(usable)))
	@scripts/$@
