#include <bsd/stdlib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/base/text.h"
#include "contrib/cli/libraries.h"
#include "contrib/cli/ui/routes.h"
#include "contrib/cli/ui/site.h"
#include "k8s-sync/clock.h"

/* Starting */

static int watch(struct uf_site *site, int fd)
{
	if (fd < 0 || site->epoll_fd < 0 ||
	    epoll_ctl(site->epoll_fd, EPOLL_CTL_ADD, fd,
		      &(struct epoll_event){ .events = EPOLLIN }))
		return uf_cli_fail(site->cli, UF_EXIT_UNREACHABLE, "cannot wait for requests: %m");
	return 0;
}

/* This comes before libcurl starts any thread, which could else take a signal. */
static int catch_signals(struct uf_site *site)
{
	sigset_t signals;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	site->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	site->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	site->runner =
		(struct uf_runner){ site->cli, "/proc/self/exe", .epoll_fd = site->epoll_fd };
	return watch(site, site->signal_fd);
}

static int choose_files(struct uf_site *site)
{
	struct uf_cli *cli = site->cli;
	const char *plan = uf_cli_flag(cli, UF_FLAG_PLAN);
	int status = plan ? uf_archive_check_file(cli, "--plan", plan) : 0;

	if (cli->flags[UF_FLAG_PLAN].n > 1)
		return uf_cli_misuse(cli, "give one --plan: CSV files may be joined with cat");
	UF_EACH (path, cli->flags[UF_FLAG_ROUTES])
		status = status ?: uf_archive_check_file(cli, "--routes", *path);
	site->shelf = uf_shelf_choose(&cli->arena, uf_cli_flag(cli, UF_FLAG_DIR), plan);
	return status;
}

static int open_relay(struct uf_site *site)
{
	struct uf_cli *cli = site->cli;
	const char *url = uf_cli_flag(cli, UF_FLAG_PROMETHEUS);

	site->relay =
		(struct uf_relay){ &site->daemons, uf_daemons_may_ask(cli), .prometheus = url };
	site->board.has_daemons = site->relay.has_daemons;
	site->board.has_prometheus = url;
	if (url && uf_libraries_load(&cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	if (url && uf_api_url_check(url, &cli->err) < 0)
		return uf_cli_misuse(cli, "--prometheus: expected a URL such as "
					  "http://127.0.0.1:9090, with no user name or query");
	return site->relay.has_daemons ? uf_daemons_open(cli, true, &site->daemons) : 0;
}

static int listen_for_requests(struct uf_site *site)
{
	struct uf_cli *cli = site->cli;

	site->httpd = (struct uf_httpd){ uf_routes_admit, uf_routes_answer, .context = site };

	int rc = uf_httpd_open(&site->httpd, uf_cli_flag(cli, UF_FLAG_LISTEN) ?: "127.0.0.1:0",
			       &cli->err);

	if (rc == -EINVAL)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--listen");
	return rc < 0 ? UF_EXIT_UNREACHABLE : watch(site, site->httpd.fd);
}

static int open_site(struct uf_site *site)
{
	struct uf_cli *cli = site->cli;
	int status = catch_signals(site) ?: listen_for_requests(site) ?: choose_files(site);

	if (!status)
		status = uf_cli_flag(cli, UF_FLAG_FROM)
				 ? uf_archive_open(&site->archive, cli, &site->board)
				 : uf_mirror_open(&site->mirror, cli, &site->board);
	status = status ?: open_relay(site);
	if (status || cli->arena.failed)
		return status ?: uf_cli_no_memory(cli);
	uf_timeline_open(&site->timeline, cli, site->relay.has_daemons ? &site->daemons : NULL,
			 &site->board);
	printf("http://%s/?token=%s\n", site->httpd.authority, site->token.text);
	fflush(stdout);
	uf_log(UF_LOG_INFO, "Open that in a browser%s. Ctrl-C stops it.",
	       site->board.read_only ? "" : ", and keep it to yourself: it acts with your rights");
	return 0;
}

static void close_site(struct uf_site *site)
{
	uf_httpd_close(&site->httpd);
	uf_runner_close(&site->runner);
	uf_timeline_close(&site->timeline);
	uf_daemons_close(&site->daemons);
	uf_mirror_close(&site->mirror);
	uf_board_clear(&site->board);
	if (site->signal_fd >= 0)
		close(site->signal_fd);
	if (site->epoll_fd >= 0)
		close(site->epoll_fd);
}

/* Serving */

/* Every part looks for its own work, so what was ready does not matter. */
static bool is_asked_to_stop(const struct uf_site *site)
{
	struct epoll_event ready[2 + 2 * UF_RUNNING_LIMIT];
	struct signalfd_siginfo signal;

	epoll_wait(site->epoll_fd, ready, UF_COUNT(ready), 0);
	while (read(site->signal_fd, &signal, sizeof(signal)) > 0)
		if (signal.ssi_signo != SIGCHLD)
			return true;
	return false;
}

/* Returns how long there is nothing to do. */
static int64_t turn(struct uf_site *site)
{
	uf_httpd_run(&site->httpd);

	int64_t source_ms = site->board.from_files
				    ? uf_archive_run(&site->archive, uf_monotonic_ms())
				    : uf_mirror_run(&site->mirror, uf_monotonic_ms());
	int64_t timeline_ms = uf_timeline_run(&site->timeline, uf_monotonic_ms());
	int64_t runner_ms = uf_runner_run(&site->runner, uf_monotonic_ms());
	int64_t board_ms = uf_board_run(&site->board, uf_monotonic_ms());
	int64_t due_ms = MIN(MIN(source_ms, timeline_ms), MIN(runner_ms, board_ms));

	uf_relay_run(&site->relay);

	int64_t wait_ms = uf_httpd_flush(&site->httpd), left_ms = due_ms - uf_monotonic_ms();

	return MAX(MIN(wait_ms, left_ms), 0);
}

static void rest(struct uf_site *site, int64_t wait_ms)
{
	if (site->relay.has_daemons)
		uf_daemons_poll(&site->daemons, site->epoll_fd, wait_ms);
	else if (uf_daemons_are_busy(&site->daemons)) /* With Prometheus. */
		uf_api_client_poll(&site->daemons.client, site->epoll_fd, wait_ms);
	else
		poll(&(struct pollfd){ site->epoll_fd, .events = POLLIN }, 1, (int)wait_ms);
}

static int run(struct uf_cli *cli)
{
	struct uf_site site = {
		.cli = cli,
		.token = uf_token_draw(),
		.board = { .read_only = uf_cli_flag(cli, UF_FLAG_READ_ONLY),
			   .epoch = arc4random() },
	};

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "ui takes no arguments: name a saved scan with --from");

	int status = open_site(&site);

	while (!status && !is_asked_to_stop(&site))
		rest(&site, turn(&site));
	close_site(&site);
	return status;
}

const struct uf_command uf_ui_command = {
	.name = "ui",
	.summary = "Show the fabric in a browser, with its map, alarms and charts",
	.usage = "ui [flags]\n",
	.help = "It prints a URL, and serves the page on this machine alone until it is stopped.\n"
		"Whoever has the token in that URL sees and does what your kubeconfig allows.\n"
		"From another machine, forward the port with ssh -L.\n",
	.examples = "# The cluster, with charts of more than the last hour\n"
		    "ui --prometheus http://127.0.0.1:9090\n"
		    "# With no cluster: a scan saved by 'ibnetdiscover > scan.txt'\n"
		    "ui --from scan.txt\n"
		    "# For 'ssh -L 8080:127.0.0.1:8080', only to look\n"
		    "ui --listen 127.0.0.1:8080 --read-only\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(PLAN), UF_TAKES(DIR), UF_TAKES(ROUTES),
		   UF_TAKES(LISTEN), UF_TAKES(PROMETHEUS), UF_TAKES(READ_ONLY), UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_DIR] = "for snapshots and plans (default: in ~/.local/state)",
		},
	.run = run,
};
