#include "common/host/dcb.h"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include "common/host/netlink.h"

struct answer {
	struct uf_arena *arena;
	struct uf_dcb dcb;
};

static struct uf_dcb_apps decode_apps(struct uf_arena *arena, const struct nlattr *table)
{
	struct uf_dcb_apps apps = { 0 };
	const struct nlattr *entry;

	mnl_attr_for_each_nested (entry, table) {
		const struct dcb_app *app = mnl_attr_get_payload(entry);

		if (mnl_attr_get_type(entry) == DCB_ATTR_IEEE_APP &&
		    mnl_attr_get_payload_len(entry) >= sizeof(*app))
			UF_APPEND(arena, &apps,
				  { .selector = app->selector,
				    .protocol = app->protocol,
				    .priority = app->priority });
	}
	return apps;
}

struct uf_dcb uf_dcb_decode(struct uf_arena *arena, const struct nlmsghdr *message)
{
	const struct nlattr *ieee =
		uf_netlink_attribute(message, sizeof(struct dcbmsg), DCB_ATTR_IEEE);
	const struct nlattr *part;
	struct uf_dcb dcb = { 0 };

	if (!ieee)
		return dcb;
	mnl_attr_for_each_nested (part, ieee) {
		const uint8_t *bytes = mnl_attr_get_payload(part);

		if (mnl_attr_get_type(part) == DCB_ATTR_IEEE_PFC &&
		    mnl_attr_get_payload_len(part) >= sizeof(struct ieee_pfc)) {
			/* The struct needs a stricter alignment than netlink gives it. */
			dcb.pfc_enabled = bytes[offsetof(struct ieee_pfc, pfc_en)];
			dcb.pfc_known = true;
		} else if (mnl_attr_get_type(part) == DCB_ATTR_IEEE_APP_TABLE) {
			dcb.apps = decode_apps(arena, part);
			dcb.apps_known = true;
		}
	}
	return dcb;
}

static int take(const struct nlmsghdr *message, void *context)
{
	struct answer *answer = context;

	answer->dcb = uf_dcb_decode(answer->arena, message);
	return MNL_CB_STOP;
}

struct uf_dcb uf_dcb_read(struct uf_arena *arena, const char *interface)
{
	_Alignas(struct nlmsghdr) char buffer[UF_NETLINK_BUFFER_SIZE];
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct dcbmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	struct answer answer = { .arena = arena };

	if (!socket)
		return answer.dcb;
	request->nlmsg_type = RTM_GETDCB;
	request->nlmsg_flags = NLM_F_REQUEST;
	header->cmd = DCB_CMD_IEEE_GET;
	mnl_attr_put_strz(request, DCB_ATTR_IFNAME, interface);
	uf_netlink_ask(socket, request, take, &answer);
	mnl_socket_close(socket);
	return answer.dcb;
}
