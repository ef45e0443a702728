#include "k8s-sync/http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

/* Else the kernel would take megabytes for each client, and hide for long whether it reads. */
enum { MOST_UNSENT = 128 << 10 };

static int open_socket(const char *address, uint16_t port)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} name = { .v6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) } };

	if (inet_pton(AF_INET6, address, &name.v6.sin6_addr) != 1) {
		name.v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
		if (inet_pton(AF_INET, address, &name.v4.sin_addr) != 1)
			return -EINVAL;
	}

	int fd = socket(name.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){ MOST_UNSENT }, sizeof(int));
	if (name.any.sa_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	if (!bind(fd, &name.any, sizeof(name)) && !listen(fd, SOMAXCONN))
		return fd;

	int rc = -errno;

	close(fd);
	return rc;
}

int uf_listener_open(const char *address, uint16_t port)
{
	int fd = open_socket(*address ? address : "::", port);

	if (fd == -EAFNOSUPPORT && !*address) /* A kernel without IPv6. */
		fd = open_socket("0.0.0.0", port);
	return fd;
}
