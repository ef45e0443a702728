/* One question to the kernel over rtnetlink, and its answer. */
#pragma once

#include <libmnl/libmnl.h>

/* The most that the kernel puts in one datagram of a dump. */
enum { UF_NETLINK_BUFFER_SIZE = 32768 };

/* Sends the request at the start of 'buffer', which is of that size, and passes each message of the
 * answer to 'take'. Returns 0 or a negative errno. An interface that does not exist is no error. */
int uf_netlink_ask(struct mnl_socket *socket, struct nlmsghdr *buffer, mnl_cb_t take,
		   void *context);

/* Returns the first attribute of 'type' after a header of 'header_size', or NULL. */
const struct nlattr *uf_netlink_attribute(const struct nlmsghdr *message, size_t header_size,
					  uint16_t type);
