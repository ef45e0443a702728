/* Publishes a subnet for sites whose subnet manager cannot load the plugin. */
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "contrib/cli/cluster/saved.h"
#include "contrib/cli/host/meter.h"
#include "contrib/cli/host/scanner.h"
#include "contrib/cli/libraries.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/sync.h"

#define DEFAULT_INTERVAL_MS (30 * UF_SECOND)

/* How long one import waits. The first is longer than a dead publisher's Lease lasts. */
#define LEASE_PATIENCE_MS (20 * UF_SECOND)
#define CLUSTER_PATIENCE_MS (5 * UF_SECOND)

enum { TICK_MS = 50, FAILURES_TO_RESIGN = 3 };

struct import {
	struct uf_cli *cli;
	struct uf_saved_scan file; /* With no path, the subnet is scanned. */
	int64_t interval_ms;
	sigset_t signals;
	int stopped_by; /* A signal, or 0. */
	struct uf_sync *sync;
	struct uf_scanner scanner;
	struct uf_meter meter; /* Open only while it watches. */
	struct uf_backlog backlog;
};

static int check_scan_flags(struct import *import)
{
	struct uf_cli *cli = import->cli;
	const char *interval = uf_cli_flag(cli, UF_FLAG_INTERVAL);
	const char *port = uf_cli_flag(cli, UF_FLAG_PORT);
	int64_t number;

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "give a file or --scan, not both");
	if (interval && !uf_cli_flag(cli, UF_FLAG_WATCH))
		return uf_cli_misuse(cli, "--interval needs --watch");
	if (interval && uf_parse_duration(interval, &import->interval_ms, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--interval");
	if (import->interval_ms < 100)
		return uf_cli_fail(cli, UF_EXIT_USAGE, "--interval must be at least 100ms");
	if (port && uf_parse_number(port, 1, 254, &number, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--port");
	return 0;
}

static int check_file_argument(struct import *import)
{
	struct uf_cli *cli = import->cli;

	for (enum uf_flag flag = UF_FLAG_WATCH; flag <= UF_FLAG_PORT; flag++)
		if (uf_cli_flag(cli, flag))
			return uf_cli_misuse(cli,
					     "--watch, --interval, --ca and --port need --scan");
	if (cli->arguments.n != 1)
		return uf_cli_misuse(cli, "give one saved scan to import, or --scan");
	return uf_saved_scan_split(cli, cli->arguments.items[0], &import->file);
}

static int check_command_line(struct import *import)
{
	struct uf_cli *cli = import->cli;
	const char *fabric = uf_cli_flag(cli, UF_FLAG_FABRIC);
	int status = uf_cli_flag(cli, UF_FLAG_SCAN) ? check_scan_flags(import)
						    : check_file_argument(import);

	if (status || !fabric)
		return status;
	if (import->file.fabric && !uf_same(import->file.fabric, fabric))
		return uf_cli_misuse(cli, "the fabric is named both %s and %s", import->file.fabric,
				     fabric);
	import->file.fabric = fabric;
	if (uf_config_check_fabric_name(fabric, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--fabric");
	return 0;
}

static const char *fabric_of(const struct import *import)
{
	return import->file.fabric ?: uf_sync_config(import->sync)->infiniband.fabric;
}

/* The signals are blocked before there are threads, and taken only by pause_for(). */
static int start(struct import *import)
{
	struct uf_cli *cli = import->cli;
	struct uf_sync_options options = {
		.source = UF_SOURCE_IMPORT,
		.config_path = uf_cli_flag(cli, UF_FLAG_CONFIG),
		.kubeconfig = uf_cli_flag(cli, UF_FLAG_KUBECONFIG),
		.context = uf_cli_flag(cli, UF_FLAG_CONTEXT),
		.fabric = import->file.fabric,
		.node_name_map = uf_cli_flag(cli, UF_FLAG_NODE_NAME_MAP),
		.default_node_name_map = UF_DEFAULT_NODE_NAME_MAP,
	};

	if (uf_libraries_load(&cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	sigemptyset(&import->signals);
	sigaddset(&import->signals, SIGINT);
	sigaddset(&import->signals, SIGTERM);
	sigaddset(&import->signals, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &import->signals, NULL);
	if (uf_cli_flag(cli, UF_FLAG_WATCH) &&
	    uf_meter_open(&import->meter, &options, uf_cli_flag(cli, UF_FLAG_CA),
			  uf_cli_flag(cli, UF_FLAG_PORT), &cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	return uf_sync_start(&options, &import->sync, &cli->err) < 0 ? UF_EXIT_USAGE : 0;
}

/* Ends early when a scan does. Returns false if we are to stop. */
static bool pause_for(struct import *import, int64_t ms)
{
	struct timespec timeout = { ms / UF_SECOND, ms % UF_SECOND * 1000 * 1000 };
	int number = sigtimedwait(&import->signals, NULL, &timeout);

	if (number == SIGINT || number == SIGTERM)
		import->stopped_by = number;
	return !import->stopped_by;
}

static int start_scan(struct import *import, struct uf_error *err)
{
	return uf_scanner_start(&import->scanner, uf_cli_flag(import->cli, UF_FLAG_CA),
				uf_cli_flag(import->cli, UF_FLAG_PORT), err);
}

static const char *summarize(struct uf_arena *arena, const struct uf_sync_progress *progress)
{
	struct uf_counts counts = progress->counts;
	const char *unresolved =
		uf_sprintf(arena, " (no host for %s)",
			   uf_counted(arena, counts.unresolved_adapters, "adapter"));

	return uf_sprintf(arena, "%s, %s and %s%s", uf_counted(arena, progress->hosts, "host"),
			  uf_counted(arena, counts.switches, "switch"),
			  uf_counted(arena, counts.links, "link"),
			  counts.unresolved_adapters && unresolved ? unresolved : "")
		       ?: "";
}

/* Once */

static int scan_once(struct import *import, struct uf_subnet **subnet)
{
	struct uf_cli *cli = import->cli;
	int rc = start_scan(import, &cli->err) ?: -EAGAIN;

	while (rc == -EAGAIN && pause_for(import, TICK_MS)) {
		int64_t elapsed_ms = uf_monotonic_ms() - import->scanner.started_ms;

		uf_progress("Scanning the subnet: %.1f s", (double)elapsed_ms / UF_SECOND);
		rc = uf_scanner_collect(&import->scanner, subnet, &cli->err);
	}
	if (!*subnet)
		return UF_EXIT_UNREACHABLE;
	if (*(*subnet)->partial)
		uf_log(UF_LOG_WARNING, "the scan is partial and may lack devices, because %s",
		       (*subnet)->partial);
	return 0;
}

static int publish_once(struct import *import)
{
	static const struct {
		int status;
		int64_t patience_ms;
	} endings[] = {
		[UF_SYNC_WORKING] = { 0, UF_NEVER },
		[UF_SYNC_WAITING] = { UF_EXIT_FINDINGS, LEASE_PATIENCE_MS },
		[UF_SYNC_HELD] = { UF_EXIT_FINDINGS, 0 },
		[UF_SYNC_REFUSED] = { UF_EXIT_FINDINGS, 0 },
		[UF_SYNC_UNREACHABLE] = { UF_EXIT_UNREACHABLE, CLUSTER_PATIENCE_MS },
		[UF_SYNC_UNUSABLE] = { UF_EXIT_USAGE, 0 },
	};
	int64_t spent_ms[UF_COUNT(endings)] = { 0 }, then_ms = uf_monotonic_ms();
	struct uf_cli *cli = import->cli;
	const char *fabric = fabric_of(import);
	size_t written = 0;

	while (pause_for(import, TICK_MS)) {
		struct uf_sync_progress progress = uf_sync_progress(import->sync);
		int64_t now_ms = uf_monotonic_ms();

		if (progress.state == UF_SYNC_DONE) {
			uf_outcome_add(cli, "fabric", fabric, "imported %s",
				       summarize(&cli->arena, &progress));
			return 0;
		}
		if (progress.written > written)
			spent_ms[UF_SYNC_UNREACHABLE] = 0;
		written = progress.written;
		spent_ms[progress.state] += now_ms - then_ms;
		then_ms = now_ms;
		if (spent_ms[progress.state] >= endings[progress.state].patience_ms)
			return uf_cli_fail(cli, endings[progress.state].status, "%s",
					   progress.why.text);
		if (progress.state == UF_SYNC_WORKING)
			uf_progress("Publishing %s: %zu written, %zu to check", fabric,
				    progress.written, progress.pending);
		else
			uf_progress("Waiting: %s", progress.why.text);
	}
	return UF_EXIT_UNREACHABLE;
}

static int import_once(struct import *import)
{
	struct uf_subnet *subnet = NULL;
	int status =
		import->file.path ? uf_saved_scan_load(import->cli, import->file.path, &subnet) : 0;

	/* The sync logs each retry as a daemon would, which adds nothing to a final error. The log
	 * is the point of a dry run, though. */
	if (!import->cli->config->derive.dry_run)
		uf_backlog_start(&import->backlog);
	status = status ?: start(import);
	if (!status && !subnet)
		status = scan_once(import, &subnet);
	if (status) {
		uf_subnet_free(subnet);
		return status;
	}
	uf_sync_offer_subnet(import->sync, subnet);
	return publish_once(import);
}

/* As a service */

struct watch {
	int64_t next_scan_ms, tick_ms;
	unsigned failures; /* In a row. */
	struct uf_log_memory failure, partial;
};

static void note_scan(struct import *import, struct watch *watch, struct uf_subnet *subnet)
{
	watch->failures = 0;
	if (uf_log_forget(&watch->failure))
		uf_log(UF_LOG_INFO, "scans work again");
	if (*subnet->partial)
		uf_log_news(&watch->partial, UF_LOG_WARNING, "the scan is partial, because %s",
			    subnet->partial);
	else if (uf_log_forget(&watch->partial))
		uf_log(UF_LOG_INFO, "scans are whole again");
	subnet->began_ms = import->scanner.started_ms;
	uf_meter_offer(&import->meter, subnet);
	uf_sync_offer_subnet(import->sync, subnet);
}

/* Giving up the Lease marks the data as stale, and lets another host take over. */
static void note_failure(struct import *import, struct watch *watch, const struct uf_error *err)
{
	uf_log_news(&watch->failure, UF_LOG_ERROR, "%s", err->text);
	if (++watch->failures != FAILURES_TO_RESIGN)
		return;
	uf_log(UF_LOG_WARNING, "not publishing fabric %s until a scan works", fabric_of(import));
	uf_meter_offer(&import->meter, NULL);
	uf_sync_offer_subnet(import->sync, NULL);
}

static void keep_scanning(struct import *import, struct watch *watch)
{
	struct uf_subnet *subnet = NULL;
	struct uf_error err;
	int rc = -EAGAIN;

	if (import->scanner.child)
		rc = uf_scanner_collect(&import->scanner, &subnet, &err);
	else if (uf_monotonic_ms() >= watch->next_scan_ms)
		rc = start_scan(import, &err) ?: -EAGAIN;
	if (rc == -EAGAIN)
		return;
	watch->next_scan_ms = uf_monotonic_ms() + import->interval_ms;
	if (subnet)
		note_scan(import, watch, subnet);
	else
		note_failure(import, watch, &err);
}

/* Returns when to be called again at the latest. */
static int64_t take_turn(struct import *import, struct watch *watch)
{
	if (uf_monotonic_ms() >= watch->tick_ms) {
		uf_meter_tick(&import->meter, import->sync, import->file.fabric);
		watch->tick_ms = uf_monotonic_ms() + UF_SECOND;
	}
	keep_scanning(import, watch);

	int64_t due_ms = uf_meter_run(&import->meter, uf_monotonic_ms());

	due_ms = MIN(due_ms, watch->tick_ms);
	return import->scanner.child ? due_ms : MIN(due_ms, watch->next_scan_ms);
}

/* Ends early at a signal, which it leaves pending, or when a poller has something to take in. */
static void wait_until(const struct import *import, int signal_fd, int64_t due_ms)
{
	struct pollfd fds[UF_METER_POLLERS + 1] = { { .fd = signal_fd, .events = POLLIN } };

	for (size_t i = 0; i < UF_METER_POLLERS; i++)
		fds[i + 1] = (struct pollfd){ .fd = uf_poller_fd(&import->meter.pollers[i]),
					      .events = POLLIN };
	due_ms -= uf_monotonic_ms();
	poll(fds, UF_COUNT(fds), (int)MAX(due_ms, 0));
}

static int serve(struct import *import)
{
	struct watch watch = { 0 };
	int status = start(import);

	if (status)
		return status;

	int signal_fd = signalfd(-1, &import->signals, SFD_CLOEXEC);

	if (signal_fd < 0)
		return uf_cli_fail(import->cli, UF_EXIT_UNREACHABLE, "cannot wait for signals: %m");
	uf_log(UF_LOG_INFO, "unifabric " PACKAGE_VERSION " is scanning fabric %s",
	       fabric_of(import));
	while (pause_for(import, 0))
		wait_until(import, signal_fd, take_turn(import, &watch));
	close(signal_fd);
	import->stopped_by = 0;
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct import import = { .cli = cli, .interval_ms = DEFAULT_INTERVAL_MS };
	int status = check_command_line(&import);

	if (status)
		return status;
	status = uf_cli_flag(cli, UF_FLAG_WATCH) ? serve(&import) : import_once(&import);
	uf_scanner_cancel(&import.scanner);
	uf_meter_close(&import.meter, import.sync);
	uf_progress_end();
	uf_backlog_end(&import.backlog, !status);
	/* The Leases are given up, so the signal can have its way. */
	if (import.stopped_by) {
		pthread_sigmask(SIG_UNBLOCK, &import.signals, NULL);
		raise(import.stopped_by);
	}
	return status;
}

const struct uf_command uf_import_command = {
	.name = "import",
	.summary = "Publish an InfiniBand subnet without the OpenSM plugin",
	.usage = "import [NAME=]FILE [flags]\n"
		 "import --scan [--watch] [flags]\n",
	.help = "FILE is what ibnetdiscover printed, plain or with -g or -p, or ibdiagnet's\n"
		".ibnetdiscover file; '-' is standard input. --scan needs access to an adapter,\n"
		"usually as root. If no leader is alive, import also makes the groups and labels.\n"
		"After one import nothing keeps the data current, so it is shown as stale.\n"
		"--watch also reads the ports' counters, and serves them on infiniband.metrics.\n",
	.examples = "# Publish a saved scan as the fabric 'storage'\n"
		    "import storage=scan.txt\n"
		    "# Run as a service, beside any subnet manager\n"
		    "import --scan --watch --interval 10s\n",
	.takes = { UF_TAKES(FABRIC), UF_TAKES(SCAN), UF_TAKES(WATCH), UF_TAKES(INTERVAL),
		   UF_TAKES(CA), UF_TAKES(PORT) },
	.run = run,
};
