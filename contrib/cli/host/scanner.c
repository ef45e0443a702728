#include "contrib/cli/host/scanner.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/host/discover.h"
#include "k8s-sync/clock.h"

#define LONGEST_SCAN_MS (10 * UF_MINUTE)

/* The child's result goes to this descriptor, since the libraries print to the usual two. */
enum { RESULT_FD = 3 };

/* What the child writes first. The subnet's two arrays follow. */
struct result {
	struct uf_error err; /* Empty after a success. */
	struct uf_subnet subnet;
};

enum { N_PARTS = 3 };

/* Returns their total size. */
static ssize_t lay_out(struct iovec parts[N_PARTS], struct result *result,
		       const struct uf_subnet *arrays)
{
	parts[0] = (struct iovec){ result, sizeof(*result) };
	parts[1] = (struct iovec){ arrays->nodes, result->subnet.n_nodes * sizeof(*arrays->nodes) };
	parts[2] = (struct iovec){ arrays->ports, result->subnet.n_ports * sizeof(*arrays->ports) };
	return parts[0].iov_len + parts[1].iov_len + parts[2].iov_len;
}

int uf_scanner_main(int argc, char **argv)
{
	struct uf_subnet *subnet = NULL;
	struct iovec parts[N_PARTS];
	struct result result = { 0 };

	if (argc != 3)
		return EXIT_FAILURE;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, UF_SCANNER_NAME);
	if (!uf_discover(*argv[1] ? argv[1] : NULL, atoi(argv[2]), &subnet, &result.err))
		result.subnet = *subnet;

	ssize_t size = lay_out(parts, &result, &result.subnet);
	bool written = writev(RESULT_FD, parts, N_PARTS) == size;

	uf_subnet_free(subnet);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void close_files(struct uf_scanner *scanner)
{
	if (scanner->result_fd >= 0)
		close(scanner->result_fd);
	if (scanner->messages_fd >= 0)
		close(scanner->messages_fd);
	*scanner = (struct uf_scanner){ 0 };
}

/* Returns 0 or an errno. The child keeps our signal mask, so Ctrl-C is ours alone to act on. */
static int spawn(struct uf_scanner *scanner, const char *const argv[])
{
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);

	if (error)
		return error;
	error = posix_spawn_file_actions_adddup2(&actions, scanner->messages_fd, STDOUT_FILENO);
	error = error ?: posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	error = error ?: posix_spawn_file_actions_adddup2(&actions, scanner->result_fd, RESULT_FD);
	error = error
			?: posix_spawn(&scanner->child, "/proc/self/exe", &actions, NULL,
				       (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

int uf_scanner_start(struct uf_scanner *scanner, const char *adapter, const char *port,
		     struct uf_error *err)
{
	const char *const argv[] = { UF_SCANNER_NAME, adapter ?: "", port ?: "0", NULL };

	scanner->started_ms = uf_monotonic_ms();
	scanner->result_fd = memfd_create("scan", MFD_CLOEXEC);
	scanner->messages_fd = memfd_create("messages", MFD_CLOEXEC);

	int error =
		scanner->result_fd < 0 || scanner->messages_fd < 0 ? errno : spawn(scanner, argv);

	if (!error)
		return 0;
	close_files(scanner);
	return uf_fail(err, -EIO, "cannot start a scan: %s", strerror(error));
}

void uf_scanner_cancel(struct uf_scanner *scanner)
{
	if (!scanner->child)
		return;
	kill(scanner->child, SIGKILL);
	waitpid(scanner->child, NULL, 0);
	close_files(scanner);
}

/* An empty description is one that was missed only if the library says that it missed one. */
static void note_missed_description(struct uf_subnet *subnet, const char *messages)
{
	if (*subnet->partial || !strstr(messages, "Attr 0x10:"))
		return;
	snprintf(subnet->partial, sizeof(subnet->partial),
		 "a node's description could not be read");
}

static int read_result(int fd, const char *messages, struct uf_subnet **subnet,
		       struct uf_error *err)
{
	struct iovec parts[N_PARTS];
	struct result result;

	if (pread(fd, &result, sizeof(result), 0) != sizeof(result))
		return uf_fail(err, -EIO, "the scan ended without a result: %.300s",
			       uf_or(messages, "it crashed or was killed"));
	if (*result.err.text)
		return uf_fail(err, -EIO, "%s", result.err.text);
	*subnet = uf_subnet_new(result.subnet.n_nodes, result.subnet.n_ports);
	if (!*subnet)
		return uf_no_memory(err);

	ssize_t size = lay_out(parts, &result, *subnet);

	if (preadv(fd, parts, N_PARTS, 0) != size) {
		uf_subnet_free(*subnet);
		*subnet = NULL;
		return uf_fail(err, -EIO, "the result of the scan is cut short");
	}
	result.subnet.nodes = (*subnet)->nodes;
	result.subnet.ports = (*subnet)->ports;
	**subnet = result.subnet;
	note_missed_description(*subnet, messages);
	return 0;
}

int uf_scanner_collect(struct uf_scanner *scanner, struct uf_subnet **subnet, struct uf_error *err)
{
	if (!waitpid(scanner->child, NULL, WNOHANG)) {
		if (uf_monotonic_ms() - scanner->started_ms < LONGEST_SCAN_MS)
			return -EAGAIN;
		uf_scanner_cancel(scanner);
		return uf_fail(err, -ETIMEDOUT, "the scan did not end within ten minutes");
	}

	char messages[64 * 1024] = "";
	ssize_t length = pread(scanner->messages_fd, messages, sizeof(messages) - 1, 0);
	int rc = read_result(scanner->result_fd, length > 0 ? messages : "", subnet, err);

	close_files(scanner);
	return rc;
}
