/* The parts of the web view's server. They share one thread, on which nothing waits. */
#pragma once

#include "contrib/cli/ui/archive.h"
#include "contrib/cli/ui/gate.h"
#include "contrib/cli/ui/httpd.h"
#include "contrib/cli/ui/mirror.h"
#include "contrib/cli/ui/relay.h"
#include "contrib/cli/ui/runner.h"
#include "contrib/cli/ui/shelf.h"
#include "contrib/cli/ui/timeline.h"

struct uf_site {
	struct uf_cli *cli;
	struct uf_token token;
	struct uf_httpd httpd;
	struct uf_board board;
	struct uf_mirror mirror; /* Only one of these two is used. */
	struct uf_archive archive;
	struct uf_daemons daemons;
	struct uf_timeline timeline;
	struct uf_relay relay;
	struct uf_runner runner;
	struct uf_shelf shelf;
	int epoll_fd, signal_fd;
};
