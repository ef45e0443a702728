fuzz_sources = \
	tests/fuzz/fuzz.h \
	tests/fuzz/actions.c contrib/cli/ui/invocation.c contrib/cli/ui/wishes.c \
	tests/fuzz/answers.c \
	tests/fuzz/ceph.c \
	tests/fuzz/checks.c \
	tests/fuzz/drains.c \
	tests/fuzz/files.c \
	tests/fuzz/host.c \
	tests/fuzz/reports.c \
	tests/fuzz/routes.c $(routed_site) \
	tests/fuzz/snapshots.c \
	tests/fuzz/targets.c \
	tests/fuzz/values.c \
	tests/fuzz/wire.c \
	contrib/cli/output/canvas.c contrib/cli/daemons/feed.c contrib/cli/daemons/sieve.c contrib/cli/output/traffic.c \
	contrib/cli/review/bulletin-traffic.c contrib/cli/cluster/snapshot-file.c contrib/cli/words.c \
	opensm-plugin/options.c $(moment) $(loopback)
fuzz_libraries = $(fuzz_hook_libraries) common/libhost.la common/libplan.la common/libreport.la \
	k8s-sync/libsync.la $(CMOCKA_LIBS)
fuzz_cppflags = $(AM_CPPFLAGS)

if LLDPD_HOOK
fuzz_sources += tests/fuzz/gnmi.c tests/fuzz/listing.c lldpd-hook/listing.c
fuzz_hook_libraries = lldpd-hook/gnmi/libgnmi.la
fuzz_cppflags += -DWITH_LLDPD_HOOK
endif

check_PROGRAMS += tests/fuzz/replay
TESTS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(fuzz_sources)
tests_fuzz_replay_CPPFLAGS = $(fuzz_cppflags)
tests_fuzz_replay_LDADD = $(fuzz_libraries)

# Only clang can link this one.
EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c $(fuzz_sources)
tests_fuzz_fuzzer_CPPFLAGS = $(fuzz_cppflags)
tests_fuzz_fuzzer_LDADD = $(fuzz_libraries)
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -Wc,-fsanitize=fuzzer

EXTRA_DIST += tests/fuzz/run tests/fuzz/seeds

fuzz:
	$(srcdir)/tests/fuzz/run $(FUZZ_TARGETS)
