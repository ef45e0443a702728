#include "common/host/links.h"

#include <arpa/inet.h>
#include <linux/if.h>
#include <linux/if_ether.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/host/netlink.h"

enum { EVENTS_AT_ONCE = 64 };

struct table {
	struct uf_arena arena;
	struct UF_LIST(struct uf_interface) links;
};

struct uf_links {
	struct mnl_socket *events;
	struct table table;
};

/* What the callbacks of a query fill. */
struct answer {
	struct uf_arena *arena;
	struct uf_interface *link;
};

/* What the callback of a drain needs. */
struct drain {
	struct table *table;
	uf_link_matters *matters;
	void *context;
	bool outdated;
};

static bool has_carrier(const struct ifinfomsg *info)
{
	return (info->ifi_flags & IFF_UP) && (info->ifi_flags & IFF_LOWER_UP);
}

static int take_link(const struct nlmsghdr *message, void *context)
{
	struct answer *answer = context;
	const struct ifinfomsg *info = mnl_nlmsg_get_payload(message);
	const struct nlattr *address = uf_netlink_attribute(message, sizeof(*info), IFLA_ADDRESS);
	const struct nlattr *mtu = uf_netlink_attribute(message, sizeof(*info), IFLA_MTU);
	const struct nlattr *downs =
		uf_netlink_attribute(message, sizeof(*info), IFLA_CARRIER_DOWN_COUNT);

	answer->link->carrier_losses = downs ? (int64_t)mnl_attr_get_u32(downs) : -1;
	answer->link->mtu = mtu ? mnl_attr_get_u32(mtu) : 0;
	answer->link->index = info->ifi_index;
	answer->link->carrier = has_carrier(info);
	if (address && mnl_attr_get_payload_len(address) == ETH_ALEN) {
		const uint8_t *b = mnl_attr_get_payload(address);

		answer->link->mac = uf_sprintf(answer->arena, "%02x:%02x:%02x:%02x:%02x:%02x", b[0],
					       b[1], b[2], b[3], b[4], b[5]);
	}
	return MNL_CB_STOP;
}

static int take_address(const struct nlmsghdr *message, void *context)
{
	struct answer *answer = context;
	const struct ifaddrmsg *info = mnl_nlmsg_get_payload(message);
	/* On a point-to-point link IFA_ADDRESS is the peer's. */
	const struct nlattr *address =
		uf_netlink_attribute(message, sizeof(*info), IFA_LOCAL)
			?: uf_netlink_attribute(message, sizeof(*info), IFA_ADDRESS);
	bool passing = info->ifa_family == AF_INET6 &&
		       (info->ifa_flags & (IFA_F_TEMPORARY | IFA_F_DADFAILED));
	char text[INET6_ADDRSTRLEN];

	if (address && (int)info->ifa_index == answer->link->index && !passing &&
	    info->ifa_scope < RT_SCOPE_LINK && answer->link->addresses.n < UF_ADDRESS_LIMIT &&
	    inet_ntop(info->ifa_family, mnl_attr_get_payload(address), text, sizeof(text)))
		uf_strings_add(answer->arena, &answer->link->addresses,
			       uf_sprintf(answer->arena, "%s/%d", text, info->ifa_prefixlen));
	return MNL_CB_OK;
}

static int ask_for_link(struct mnl_socket *socket, char *buffer, struct answer *answer)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	if (strlen(answer->link->name) >= IFNAMSIZ)
		return 0;
	request->nlmsg_type = RTM_GETLINK;
	request->nlmsg_flags = NLM_F_REQUEST;
	mnl_nlmsg_put_extra_header(request, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(request, IFLA_IFNAME, answer->link->name);
	return uf_netlink_ask(socket, request, take_link, answer);
}

static int read_link(struct mnl_socket *socket, struct answer answer)
{
	_Alignas(struct nlmsghdr) char buffer[UF_NETLINK_BUFFER_SIZE];
	int rc = ask_for_link(socket, buffer, &answer);

	if (rc < 0 || !answer.link->index)
		return rc;

	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = RTM_GETADDR;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;

	struct ifaddrmsg *filter = mnl_nlmsg_put_extra_header(request, sizeof(*filter));

	filter->ifa_index = answer.link->index;
	return uf_netlink_ask(socket, request, take_address, &answer);
}

/* Asks for each interface by name, so that the cost does not grow with the number of pods. */
static int read_table(struct table *table)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	int on = 1, rc = 0;

	if (!socket)
		return -errno;
	/* Before Linux 4.20 this fails, and a dump has the addresses of every interface. */
	mnl_socket_setsockopt(socket, NETLINK_GET_STRICT_CHK, &on, sizeof(on));
	UF_EACH (link, table->links)
		rc = rc ?: read_link(socket, (struct answer){ &table->arena, link });
	mnl_socket_close(socket);
	return table->arena.failed ? -ENOMEM : rc;
}

int64_t uf_carrier_losses(const char *name)
{
	_Alignas(struct nlmsghdr) char buffer[UF_NETLINK_BUFFER_SIZE];
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	struct uf_interface link = { .name = name, .carrier_losses = -1 };
	struct uf_arena arena = { 0 };

	if (!socket)
		return -1;
	ask_for_link(socket, buffer, &(struct answer){ &arena, &link });
	mnl_socket_close(socket);
	uf_arena_free(&arena);
	return link.carrier_losses;
}

int uf_links_watch(struct uf_links *links, struct uf_strings names, struct uf_error *err)
{
	struct table table = { 0 };

	UF_EACH (name, names)
		UF_APPEND(&table.arena, &table.links, { .name = uf_strdup(&table.arena, *name) });

	int rc = table.arena.failed ? -ENOMEM : read_table(&table);

	if (rc < 0) {
		uf_arena_free(&table.arena);
		return uf_fail(err, rc, "rtnetlink: %s", strerror(-rc));
	}
	uf_arena_free(&links->table.arena);
	links->table = table;
	return 0;
}

const struct uf_interface *uf_links_find(const struct uf_links *links, const char *name)
{
	UF_EACH (link, links->table.links)
		if (uf_same(link->name, name))
			return link;
	return NULL;
}

static void take_link_event(struct drain *drain, const struct nlmsghdr *message)
{
	const struct ifinfomsg *info = mnl_nlmsg_get_payload(message);
	const struct nlattr *attribute = uf_netlink_attribute(message, sizeof(*info), IFLA_IFNAME);
	bool exists = message->nlmsg_type == RTM_NEWLINK;

	/* A bridge tells of its ports with the same types of message. */
	if (info->ifi_family != AF_UNSPEC || !attribute)
		return;

	const char *name = mnl_attr_get_str(attribute);

	UF_EACH (link, drain->table->links) {
		bool named = uf_same(link->name, name);

		if (!named && link->index != info->ifi_index)
			continue;
		link->index = exists && named ? info->ifi_index : 0;
		link->carrier = link->index && has_carrier(info);
		drain->outdated = true;
	}
	drain->outdated = drain->outdated || (exists && drain->matters(drain->context, name));
}

static int take_event(const struct nlmsghdr *message, void *context)
{
	struct drain *drain = context;

	if (message->nlmsg_type == RTM_NEWLINK || message->nlmsg_type == RTM_DELLINK) {
		take_link_event(drain, message);
	} else if (message->nlmsg_type == RTM_NEWADDR || message->nlmsg_type == RTM_DELADDR) {
		const struct ifaddrmsg *info = mnl_nlmsg_get_payload(message);

		UF_EACH (link, drain->table->links)
			drain->outdated |= link->index == (int)info->ifa_index;
	}
	return MNL_CB_OK;
}

/* After an overflow, what is still queued is older than what was lost. */
static void start_over(struct uf_links *links)
{
	struct uf_arena arena = { 0 };
	struct uf_strings names = { 0 };
	struct uf_error err;

	while (recv(uf_links_fd(links), NULL, 0, 0) >= 0 || errno == ENOBUFS)
		continue;
	UF_EACH (link, links->table.links)
		uf_strings_add(&arena, &names, link->name);
	/* If this fails, the caller's own reading reports it. */
	if (!arena.failed)
		uf_links_watch(links, names, &err);
	uf_arena_free(&arena);
}

bool uf_links_drain(struct uf_links *links, uf_link_matters *matters, void *context)
{
	_Alignas(struct nlmsghdr) char buffer[UF_NETLINK_BUFFER_SIZE];
	struct drain drain = { &links->table, matters, context, false };

	for (int i = 0; i < EVENTS_AT_ONCE; i++) {
		ssize_t length = mnl_socket_recvfrom(links->events, buffer, sizeof(buffer));

		if (length < 0 && errno == EAGAIN)
			break;
		if (length < 0) {
			start_over(links);
			return true;
		}
		mnl_cb_run(buffer, length, 0, 0, take_event, &drain);
	}
	return drain.outdated;
}

int uf_links_fd(const struct uf_links *links)
{
	return mnl_socket_get_fd(links->events);
}

int uf_links_open(struct uf_links **links, struct uf_error *err)
{
	unsigned groups = RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR;
	struct uf_links *new = calloc(1, sizeof(*new));

	if (!new)
		return uf_no_memory(err);
	new->events = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (!new->events || mnl_socket_bind(new->events, groups, MNL_SOCKET_AUTOPID) < 0) {
		int rc = uf_fail(err, -errno, "rtnetlink: %m");

		uf_links_close(new);
		return rc;
	}
	*links = new;
	return 0;
}

void uf_links_close(struct uf_links *links)
{
	if (!links)
		return;
	if (links->events)
		mnl_socket_close(links->events);
	uf_arena_free(&links->table.arena);
	free(links);
}
