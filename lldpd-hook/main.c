#include <getopt.h>
#include <lldpctl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <syslog.h>
#include <unistd.h>

#include "common/base/log.h"
#include "k8s-sync/http/logbook.h"
#include "k8s-sync/monitor/monitor.h"
#include "lldpd-hook/gnmi/role.h"
#include "lldpd-hook/hook.h"

#define PROGRAM UF_HOOK_PROGRAM

enum { EXIT_USAGE = 2, GO_ON = -1 };

static const char help[] =
	"Usage: " PROGRAM " [--config FILE] [--kubeconfig FILE] [--verbose]\n"
	"\n"
	"Publishes this host's RDMA NICs, and the switches that lldpd hears on them, to its\n"
	"FabricNode in Kubernetes. If it may lead, it also follows SwitchEndpoints over gNMI.\n"
	"It stays in the foreground and logs to standard error.\n"
	"\n"
	"  --config FILE      the config file (default " UF_CONFIG_PATH ")\n"
	"  --kubeconfig FILE  the cluster, in place of the one that the config names\n"
	"  --verbose          log in more detail\n"
	"  --help             print this text\n"
	"  --version          print the version\n"
	"\n"
	"Example:\n"
	"  " PROGRAM " --kubeconfig /etc/unifabric/kubeconfig\n";

static int usage_error(void)
{
	fputs("Try '" PROGRAM " --help'.\n", stderr);
	return EXIT_USAGE;
}

/* Returns GO_ON or an exit status. */
static int parse_arguments(int argc, char **argv, struct uf_sync_options *options,
			   enum uf_log_level *level)
{
	static const struct option flags[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "kubeconfig", required_argument, NULL, 'k' },
		{ "verbose", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	/* One dash will do, as in "-config FILE". */
	for (int flag; (flag = getopt_long_only(argc, argv, "", flags, NULL)) != -1;) {
		switch (flag) {
		case 'c':
			options->config_path = optarg;
			break;
		case 'k':
			options->kubeconfig = optarg;
			break;
		case 'v':
			*level = UF_LOG_DEBUG;
			break;
		case 'h':
			fputs(help, stdout);
			return EXIT_SUCCESS;
		case 'V':
			puts(PROGRAM " " PACKAGE_VERSION);
			return EXIT_SUCCESS;
		default:
			return usage_error();
		}
	}
	if (optind == argc)
		return GO_ON;
	fprintf(stderr, PROGRAM ": unexpected argument '%s'\n", argv[optind]);
	return usage_error();
}

/* Each thread that starts later inherits the mask. Returns a signalfd, or -1. */
static int catch_signals(void)
{
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Each switch takes a socket, and the usual soft limit is 1,024. */
static void allow_more_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* Its warnings would repeat at each retry, and our own say more. */
static void log_for_liblldpctl(int severity, const char *message)
{
	if (severity <= LOG_WARNING)
		uf_log(UF_LOG_DEBUG, "liblldpctl: %s", message);
}

int main(int argc, char **argv)
{
	struct uf_sync_options options = { .source = UF_SOURCE_HOOK, .role = &uf_gnmi_role };
	enum uf_log_level level = UF_LOG_INFO;
	int status = parse_arguments(argc, argv, &options, &level);

	if (status != GO_ON)
		return status;
	uf_log_setup(NULL, NULL, level);
	uf_logbook_open();
	lldpctl_log_callback(log_for_liblldpctl);
	allow_more_files();

	struct uf_sync *sync = NULL;
	struct uf_error err;
	int signals = catch_signals();

	if (signals < 0) {
		perror(PROGRAM ": signalfd");
		return EXIT_FAILURE;
	}
	if (uf_monitors_new(&options.monitors, &err) < 0)
		status = EXIT_FAILURE;
	else if (uf_sync_start(&options, &sync, &err) < 0)
		status = EXIT_USAGE;
	else
		status = uf_hook_run(sync, signals, &err) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
	if (status != EXIT_SUCCESS)
		uf_log(UF_LOG_ERROR, "%s", err.text);
	uf_sync_stop(sync);
	uf_monitors_free(options.monitors);
	close(signals);
	return status;
}
