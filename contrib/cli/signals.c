#include "contrib/cli/signals.h"

#include <signal.h>
#include <sys/signalfd.h>

int uf_signals_catch(struct uf_cli *cli, int *fd)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	*fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return *fd < 0 ? uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "cannot wait for signals: %m") : 0;
}

bool uf_asked_to_stop(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGTERM) || sigismember(&pending, SIGINT) ||
	       sigismember(&pending, SIGHUP);
}
