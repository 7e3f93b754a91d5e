AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir) -iquote $(srcdir)/translator -I . \
	-DBINDIR='"$(bindir)"' -DPKGDATADIR='"$(pkgdatadir)"' \
	$(COMMON_CFLAGS) $(SQLITE_CFLAGS) $(ARCHIVE_CFLAGS) $(DW_CFLAGS) \
	$(NSS_CFLAGS) $(HTTPD_CFLAGS) $(JSON_CFLAGS) $(PPROF_CFLAGS)
# Structures are initialised as in the kernel: what is left out is zero.
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wno-missing-field-initializers $(WERROR)
ARFLAGS = cr
AM_LDFLAGS = -Wl,--as-needed
LDADD = libtranslator.a libstaprun.a librecording.a libcommon.a $(COMMON_LIBS) $(SQLITE_LIBS) $(ARCHIVE_LIBS) $(DW_LIBS) $(NSS_LIBS) \
	$(PFM_LIBS) $(JSON_LIBS) $(PPROF_LIBS) -liberty -ldl -l:libstdc++.so.6

noinst_LIBRARIES = libcommon.a librecording.a libtranslator.a libstaprun.a

# These are installed whole.
data_trees = runtime recording/viewer tapsets guest examples editors
unitdir = $(prefix)/lib/systemd/system
dist_unit_DATA = service/tapwright@.service service/stap@.service service/staprun@.service
dist_bin_SCRIPTS = service/onboot/stap-onboot
# It is a dracut module, and holds the hook for initramfs-tools too.
onbootdir = $(prefix)/lib/dracut/modules.d/99tapwright
dist_onboot_SCRIPTS = service/onboot/module-setup.sh service/onboot/start.sh service/onboot/initramfs-tools-hook
initramfsdir = $(datadir)/initramfs-tools
kernelhookdir = $(prefix)/lib/kernel/install.d
# Automake's own command follows links, and a tool's other names are links.
am__tar = $${TAR-tar} --format=ustar -cf - "$$tardir"
EXTRA_DIST = $(data_trees) $(pprof).proto rpm service/kernel-hook CHANGELOG.md README.md bootstrap debian doc scripts testsuite .clang-format .clang-tidy
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/stap completion/staprun
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = completion/_stap
DISTCLEANFILES = .sources

include sources.am

pprof = recording/convert/pprof
nodist_librecording_a_SOURCES = recording/convert/pprof.pb-c.c
CLEANFILES = $(pprof).pb-c.c $(pprof).pb-c.h
$(pprof).pb-c.c: $(pprof).proto
	$(AM_V_GEN)$(PROTOC_C) --c_out=. -I"$(srcdir)" "$(srcdir)/$(pprof).proto"
BUILT_SOURCES = $(pprof).pb-c.c

# Adding or removing a file changes its folder's time, and so the list.
$(srcdir)/sources.am: $(source_folders)
	$(AM_V_at)cd "$(srcdir)" && scripts/list-sources

# One that is gone has changed too.
$(source_folders):

check-local: $(check_PROGRAMS)
	"$(srcdir)/testsuite/run" --build . $(TESTS_WANTED)

check-all: all $(check_PROGRAMS)
	"$(srcdir)/testsuite/run" --build . --slow $(TESTS_WANTED)

samples: all
	TAPWRIGHT_SAMPLES=1 "$(srcdir)/testsuite/run" --build . --slow -k 6.12 examples/test_tool
	TAPWRIGHT_SAMPLES=1 "$(srcdir)/testsuite/run" --build . --slow examples/test_samples manual/

check-programs: all
	bash -c '. "$$0" && install_packages programs' "$(srcdir)/scripts/debian.sh"
	"$(srcdir)/testsuite/run" --build . user/test_programs user/test_profiled_programs examples/test_server

check-release: all
	bash -c '. "$$0" && install_packages release' "$(srcdir)/scripts/debian.sh"
	"$(srcdir)/testsuite/releases/run" .

bench: all
	bash -c '. "$$0" && install_packages bench' "$(srcdir)/scripts/debian.sh"
	"$(srcdir)/testsuite/bench/run" --build . $(BENCH_FLAGS)

lint: all
	"$(srcdir)/scripts/lint" .

test-programs: $(check_PROGRAMS)

stress: all
	"$(srcdir)/testsuite/run" --build . --slow stress/

check-kernels: all $(check_PROGRAMS)
	"$(srcdir)/testsuite/run-kernels" --build . $(KERNELS) -- $(TESTS_WANTED)

check-systems:
	"$(srcdir)/testsuite/run-systems" systems $(SYSTEMS)

DEBUG_SERIES = 6.1
check-debug-kernel: all $(check_PROGRAMS)
	"$(srcdir)/testsuite/run-kernels" --build . $(DEBUG_SERIES)-debug -- $(TESTS_WANTED)

FUZZ_SECONDS = 600
fuzz:
	"$(srcdir)/testsuite/fuzz/run" fuzzers $(FUZZ_SECONDS)

reference: all
	"$(srcdir)/scripts/make-reference" --stap bin/stap reference

check-oracle: all
	"$(srcdir)/testsuite/oracle/ask" --build .
	"$(srcdir)/testsuite/run" --build . --slow oracle/test_

check-examples: all
	"$(srcdir)/scripts/check-peer-examples" --build . $(EXAMPLES_FLAGS)

.PHONY: check-oracle samples check-programs check-systems check-kernels check-release check-debug-kernel reference check-examples fuzz stress test-programs check-all bench lint

install-data-local:
	"$(srcdir)/scripts/make-reference" --stap bin/stap "$(DESTDIR)$(pkgdatadir)/reference"
	$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/recording" "$(DESTDIR)$(kernelhookdir)"
	$(MKDIR_P) "$(DESTDIR)$(initramfsdir)/hooks" "$(DESTDIR)$(initramfsdir)/scripts/init-top"
	ln -sfr "$(DESTDIR)$(onbootdir)/initramfs-tools-hook" "$(DESTDIR)$(initramfsdir)/hooks/tapwright"
	ln -sfr "$(DESTDIR)$(onbootdir)/start.sh" "$(DESTDIR)$(initramfsdir)/scripts/init-top/tapwright"
	$(INSTALL_SCRIPT) "$(srcdir)/service/kernel-hook" "$(DESTDIR)$(kernelhookdir)/95-tapwright.install"
	for tree in $(data_trees); do \
		rm -rf "$(DESTDIR)$(pkgdatadir)/$$tree" && \
		cp -R "$(srcdir)/$$tree" "$(DESTDIR)$(pkgdatadir)/$$tree" && \
		chmod -R u+w,go=rX "$(DESTDIR)$(pkgdatadir)/$$tree" || exit; \
	done

uninstall-local:
	rm -f "$(DESTDIR)$(kernelhookdir)/95-tapwright.install" "$(DESTDIR)$(initramfsdir)/hooks/tapwright" \
		"$(DESTDIR)$(initramfsdir)/scripts/init-top/tapwright"
	for tree in $(data_trees) recording reference; do rm -rf "$(DESTDIR)$(pkgdatadir)/$$tree"; done
