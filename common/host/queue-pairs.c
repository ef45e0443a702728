#include "common/host/queue-pairs.h"

#include <errno.h>
#include <rdma/rdma_netlink.h>

#include "common/base/text.h"
#include "common/host/netlink.h"

/* What the callbacks of a dump fill. */
struct answer {
	struct uf_arena *arena;
	struct uf_device_uses *uses;
	struct uf_claims *claims;
	size_t listed;
};

static const struct nlattr *inside(const struct nlattr *nest, uint16_t type)
{
	const struct nlattr *attribute;

	mnl_attr_for_each_nested (attribute, nest)
		if (mnl_attr_get_type(attribute) == type)
			return attribute;
	return NULL;
}

static int take_use(const struct nlmsghdr *message, void *context)
{
	struct answer *answer = context;
	const struct nlattr *name = uf_netlink_attribute(message, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *index = uf_netlink_attribute(message, 0, RDMA_NLDEV_ATTR_DEV_INDEX);
	const struct nlattr *table = uf_netlink_attribute(message, 0, RDMA_NLDEV_ATTR_RES_SUMMARY);
	const struct nlattr *entry;

	if (!name || !index || !table)
		return MNL_CB_OK;

	struct uf_device_use use = { .device = uf_text_clean(answer->arena, mnl_attr_get_str(name)),
				     .index = mnl_attr_get_u32(index) };

	mnl_attr_for_each_nested (entry, table) {
		const struct nlattr *kind = inside(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
		const struct nlattr *count = inside(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);

		if (kind && count && uf_same(mnl_attr_get_str(kind), "qp"))
			use.queue_pairs = mnl_attr_get_u64(count);
		if (kind && count && uf_same(mnl_attr_get_str(kind), "ctx"))
			use.unopened = !mnl_attr_get_u64(count);
	}
	UF_APPEND(answer->arena, answer->uses, use);
	return MNL_CB_OK;
}

static void add_claim(struct answer *answer, const char *module, uint32_t pid)
{
	UF_EACH (claim, *answer->claims) {
		if (claim->pid == pid && uf_same(claim->module, module)) {
			claim->queue_pairs++;
			return;
		}
	}
	UF_APPEND(answer->arena, answer->claims, { uf_strdup(answer->arena, module), pid, 1 });
}

static int take_queue_pairs(const struct nlmsghdr *message, void *context)
{
	struct answer *answer = context;
	const struct nlattr *table = uf_netlink_attribute(message, 0, RDMA_NLDEV_ATTR_RES_QP);
	const struct nlattr *entry;

	if (!table)
		return MNL_CB_OK;
	mnl_attr_for_each_nested (entry, table) {
		const struct nlattr *module = inside(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME);
		const struct nlattr *pid = inside(entry, RDMA_NLDEV_ATTR_RES_PID);

		add_claim(answer, module ? mnl_attr_get_str(module) : NULL,
			  pid ? mnl_attr_get_u32(pid) : 0);
		if (++answer->listed == UF_QUEUE_PAIR_LIMIT)
			return MNL_CB_STOP;
	}
	return MNL_CB_OK;
}

/* Each dump has its own socket, since one that is cut short leaves the rest unread. */
static int dump(unsigned command, const struct uf_device_use *use, mnl_cb_t take,
		struct answer answer)
{
	_Alignas(struct nlmsghdr) char buffer[UF_NETLINK_BUFFER_SIZE];
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);

	if (!socket)
		return errno == EPROTONOSUPPORT ? 0 : -errno;

	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	if (use)
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, use->index);

	int rc = uf_netlink_ask(socket, request, take, &answer);

	mnl_socket_close(socket);
	return rc;
}

int uf_device_uses_read(struct uf_arena *arena, struct uf_device_uses *uses)
{
	return dump(RDMA_NLDEV_CMD_RES_GET, NULL, take_use,
		    (struct answer){ .arena = arena, .uses = uses });
}

int uf_claims_read(struct uf_arena *arena, const struct uf_device_use *use,
		   struct uf_claims *claims)
{
	return dump(RDMA_NLDEV_CMD_RES_QP_GET, use, take_queue_pairs,
		    (struct answer){ .arena = arena, .claims = claims });
}
