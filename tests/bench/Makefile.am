EXTRA_DIST += tests/bench/run \
	tests/bench/__main__.py \
	tests/bench/cli.py \
	tests/bench/clients.py \
	tests/bench/gnmi.py \
	tests/bench/infiniband.py \
	tests/bench/leader.py \
	tests/bench/meters.py \
	tests/bench/plan.py \
	tests/bench/recovery.py \
	tests/bench/rest.py \
	tests/bench/roce.py \
	tests/bench/stage.py \
	tests/bench/table.py \
	tests/bench/telemetry.py \
	tests/bench/web.py \
	tests/bench/writes.py

check_PROGRAMS += tests/bench/bare
tests_bench_bare_LDADD = $(SYNC_LIBS) $(COMMON_LIBS)

# It has a build of its own, so that this one's options cannot change the figures.
bench:
	@MAKEFLAGS= $(top_srcdir)/tests/bench/run $(BENCH_FLAGS)
