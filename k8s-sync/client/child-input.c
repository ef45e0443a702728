#include "k8s-sync/client/child-input.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

int uf_child_start_with_bytes(struct uf_child *child, char *const argv[], const void *bytes,
			      size_t size, struct uf_error *err)
{
	int rc, fd = memfd_create("input", MFD_CLOEXEC);

	if (fd < 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size)
		rc = uf_fail(err, -EIO, "%m");
	else
		rc = uf_child_start_fed(child, argv, environ, fd, err);
	if (fd >= 0)
		close(fd);
	return rc < 0 ? uf_wrap(err, rc, "cannot start %s", argv[0]) : 0;
}

int uf_child_start_with_socket(struct uf_child *child, char *const argv[], char *const envp[],
			       int *socket, struct uf_error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return uf_fail(err, -EIO, "cannot make a socket: %m");

	int rc = uf_child_start_fed(child, argv, envp, ends[1], err);

	close(ends[1]);
	if (rc < 0) {
		close(ends[0]);
		return uf_wrap(err, rc, "%s", argv[0]);
	}
	*socket = ends[0];
	return 0;
}
