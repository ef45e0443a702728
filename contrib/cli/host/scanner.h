/* Runs uf_discover() in a child process, so that it can neither hang nor end the service. The child
 * is this program, started again under another name. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"
#include "common/scan/subnet.h"

#define UF_SCANNER_NAME "unifabric-scan"

/* All zero is idle. */
struct uf_scanner {
	pid_t child;
	int result_fd, messages_fd;
	int64_t started_ms;
};

/* 'adapter' and 'port' may be NULL. The caller gets SIGCHLD when the scan is over. */
int uf_scanner_start(struct uf_scanner *scanner, const char *adapter, const char *port,
		     struct uf_error *err);

/* Returns -EAGAIN while the scan runs. Any other result leaves the scanner idle, and with 0 the
 * caller owns '*subnet', which is otherwise left NULL. */
int uf_scanner_collect(struct uf_scanner *scanner, struct uf_subnet **subnet, struct uf_error *err);

/* Ends the scan, if one runs. */
void uf_scanner_cancel(struct uf_scanner *scanner);

/* The child's main(). */
int uf_scanner_main(int argc, char **argv);
