#include "common/host/netlink.h"

#include <errno.h>

int uf_netlink_ask(struct mnl_socket *socket, struct nlmsghdr *buffer, mnl_cb_t take, void *context)
{
	int rc =
		mnl_socket_sendto(socket, buffer, buffer->nlmsg_len) < 0 ? MNL_CB_ERROR : MNL_CB_OK;

	while (rc == MNL_CB_OK) {
		ssize_t length = mnl_socket_recvfrom(socket, buffer, UF_NETLINK_BUFFER_SIZE);

		rc = length < 0 ? MNL_CB_ERROR : mnl_cb_run(buffer, length, 0, 0, take, context);
	}
	return rc == MNL_CB_STOP || errno == ENODEV ? 0 : -errno;
}

const struct nlattr *uf_netlink_attribute(const struct nlmsghdr *message, size_t header_size,
					  uint16_t type)
{
	const struct nlattr *attribute;

	mnl_attr_for_each (attribute, message, header_size)
		if (mnl_attr_get_type(attribute) == type)
			return attribute;
	return NULL;
}
