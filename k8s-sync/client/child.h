/* A child process whose output is collected without waiting for it. It inherits no descriptor and
 * no signal setting, and the parent's handling of SIGCHLD is left alone. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"
#include "k8s-sync/client/buffer.h"

struct uf_child_pipe {
	int fd;
	struct uf_buffer got;
};

/* All zero is none. */
struct uf_child {
	pid_t pid;
	bool ended, on_terminal;
	int status; /* As from waitpid(), once it has ended. */
	struct uf_child_pipe out, errors;
};

/* Searches PATH for argv[0]. With 'on_terminal' the child shares our standard input and error. */
int uf_child_start(struct uf_child *child, char *const argv[], char *const envp[], bool on_terminal,
		   struct uf_error *err);

/* The same away from the terminal, with a copy of 'input' as the child's standard input. */
int uf_child_start_fed(struct uf_child *child, char *const argv[], char *const envp[], int input,
		       struct uf_error *err);

/* Reads what there is. Returns -EAGAIN while the child runs, and 0 once it has succeeded. Printing
 * more than 'limit' bytes is a failure. */
int uf_child_check(struct uf_child *child, size_t limit, struct uf_error *err);

/* Kills the child if it still runs, and frees its output. It waits for 100 ms at most. */
void uf_child_stop(struct uf_child *child);
