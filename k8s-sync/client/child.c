#include "k8s-sync/client/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.h"

enum { REAP_WAIT_MS = 100 };

/* These three return 0 or a positive errno, as posix_spawn() does. */

static int plan_descriptors(posix_spawn_file_actions_t *actions, int input, int out, int errors,
			    bool on_terminal)
{
	int rc = posix_spawn_file_actions_adddup2(actions, out, STDOUT_FILENO);

	if (!rc && !on_terminal)
		rc = posix_spawn_file_actions_adddup2(actions, errors, STDERR_FILENO);
	if (!rc && !on_terminal)
		rc = input >= 0 ? posix_spawn_file_actions_adddup2(actions, input, STDIN_FILENO)
				: posix_spawn_file_actions_addopen(actions, STDIN_FILENO,
								   "/dev/null", O_RDONLY, 0);
	return rc ? rc : posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}

/* A process group lets us kill the child's own children too, but cannot read the terminal. */
static int plan_attributes(posix_spawnattr_t *attributes, bool on_terminal)
{
	sigset_t none, all;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_setsigmask(attributes, &none);
	posix_spawnattr_setsigdefault(attributes, &all);
	return posix_spawnattr_setflags(attributes,
					POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
						(on_terminal ? 0 : POSIX_SPAWN_SETPGROUP));
}

static int spawn(struct uf_child *child, char *const argv[], char *const envp[], int input, int out,
		 int errors)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int rc;

	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);
	if (!(rc = plan_descriptors(&actions, input, out, errors, child->on_terminal)) &&
	    !(rc = plan_attributes(&attributes, child->on_terminal)))
		rc = posix_spawnp(&child->pid, argv[0], &actions, &attributes, argv, envp);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return rc;
}

static bool open_pipe(int ends[2])
{
	return !pipe2(ends, O_CLOEXEC) && !fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

static int start(struct uf_child *child, char *const argv[], char *const envp[], int input,
		 bool on_terminal, struct uf_error *err)
{
	int out[2] = { -1, -1 }, errors[2] = { -1, -1 };

	*child = (struct uf_child){ .on_terminal = on_terminal };

	int rc = open_pipe(out) && open_pipe(errors)
			 ? spawn(child, argv, envp, input, out[1], errors[1])
			 : errno;

	close_if_open(out[1]);
	close_if_open(errors[1]);
	if (rc) {
		close_if_open(out[0]);
		close_if_open(errors[0]);
		*child = (struct uf_child){ 0 };
		errno = rc;
		return uf_fail(err, rc == ENOENT ? -ENOENT : -EIO, "%m");
	}
	child->out.fd = out[0];
	child->errors.fd = errors[0];
	return 0;
}

int uf_child_start(struct uf_child *child, char *const argv[], char *const envp[], bool on_terminal,
		   struct uf_error *err)
{
	return start(child, argv, envp, -1, on_terminal, err);
}

int uf_child_start_fed(struct uf_child *child, char *const argv[], char *const envp[], int input,
		       struct uf_error *err)
{
	return start(child, argv, envp, input, false, err);
}

static int drain(struct uf_child_pipe *pipe, size_t limit, struct uf_error *err)
{
	char bytes[4096];
	ssize_t n;

	while ((n = read(pipe->fd, bytes, sizeof(bytes))) > 0) {
		if (pipe->got.length + n > limit)
			return uf_fail(err, -EFBIG, "printed more than the limit of %zu KiB",
				       limit >> 10);
		if (uf_buffer_add(&pipe->got, bytes, n) < 0)
			return uf_no_memory(err);
	}
	return 0;
}

int uf_child_check(struct uf_child *child, size_t limit, struct uf_error *err)
{
	int status = 0, rc;

	/* Where SIGCHLD is ignored this fails once the child is gone, and its output decides. */
	child->ended = waitpid(child->pid, &status, WNOHANG) != 0;
	child->status = status;
	if ((rc = drain(&child->out, limit, err)) || (rc = drain(&child->errors, limit, err)))
		return rc;
	if (!child->ended)
		return -EAGAIN;
	if (!status)
		return 0;

	const char *said = child->errors.got.bytes ? uf_trim(child->errors.got.bytes) : "";

	return uf_fail(err, -EIO, "%s %d%s%s",
		       WIFEXITED(status) ? "exited with status" : "was ended by signal",
		       WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
		       *said ? ": " : "", said);
}

void uf_child_stop(struct uf_child *child)
{
	if (!child->pid)
		return;
	if (!child->ended && !waitpid(child->pid, NULL, WNOHANG)) {
		kill(child->on_terminal ? child->pid : -child->pid, SIGKILL);
		/* One that is stuck in the kernel is left behind. */
		for (int i = 0; i < REAP_WAIT_MS && !waitpid(child->pid, NULL, WNOHANG); i++)
			usleep(1000);
	}
	close(child->out.fd);
	close(child->errors.fd);
	uf_buffer_free(&child->out.got);
	uf_buffer_free(&child->errors.got);
	*child = (struct uf_child){ 0 };
}
