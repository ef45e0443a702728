#include "common/host/uevents.h"

#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { KERNEL_GROUP = 1, EVENTS_AT_ONCE = 256 };

int uf_uevents_open(struct uf_error *err)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_GROUP };
	int fd =
		socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;

	int rc = uf_fail(err, -errno, "uevent socket: %m");

	if (fd >= 0)
		close(fd);
	return rc;
}

bool uf_uevents_drain(int fd)
{
	char event[1024]; /* It starts with the string ACTION@PATH, which is all that is needed. */

	for (int i = 0; i < EVENTS_AT_ONCE; i++) {
		ssize_t length = recv(fd, event, sizeof(event) - 1, 0);

		if (length < 0)
			return errno == ENOBUFS;
		event[length] = '\0';
		if (strstr(event, "/infiniband/"))
			return true;
	}
	return false;
}
