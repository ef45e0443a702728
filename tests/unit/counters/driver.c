#include "tests/unit/counters/driver.h"

#include "tests/unit/unit.h"

#include <errno.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>

#include "common/host/netlink.h"

enum { ETHTOOL_FAMILY = 77 };

struct driver driver;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __wrap_ioctl(int fd, unsigned long command, struct ifreq *request);
__typeof__(mnl_socket_open2) __wrap_mnl_socket_open2, __real_mnl_socket_open2;
__typeof__(uf_netlink_ask) __wrap_uf_netlink_ask;
/* NOLINTEND(bugprone-reserved-identifier) */

int __wrap_ioctl(int fd UF_UNUSED, unsigned long command, struct ifreq *request)
{
	struct ethtool_gstrings *names = (void *)request->ifr_data;
	struct ethtool_stats *values = (void *)request->ifr_data;
	uint64_t factor = request->ifr_name[strlen(request->ifr_name) - 1] - '0';
	uint32_t n = 0;

	assert_int_equal(command, SIOCETHTOOL);
	errno = driver.ethtool_errno ?: driver.statistics.n ? 0 : EOPNOTSUPP;
	if (errno)
		return -1;
	for (; n < driver.queues + driver.statistics.n; n++) {
		struct uf_statistic one = { "rx7_bytes", 1 };

		if (n >= driver.queues)
			one = driver.statistics.items[n - driver.queues];
		if (names->cmd == ETHTOOL_GSTATS)
			values->data[n] = one.value * factor;
		else
			snprintf((char *)names->data + (size_t)n * ETH_GSTRING_LEN, ETH_GSTRING_LEN,
				 "%s", one.name);
	}
	*(names->cmd == ETHTOOL_GSTATS ? &values->n_stats : &names->len) = n;
	return 0;
}

/* This kernel may lack the bus. Nothing is sent. */
struct mnl_socket *__wrap_mnl_socket_open2(int bus UF_UNUSED, int flags)
{
	return __real_mnl_socket_open2(NETLINK_ROUTE, flags);
}

static void put_count(struct nlmsghdr *reply, const char *name, uint64_t count)
{
	struct nlattr *entry = mnl_attr_nest_start(reply, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY);

	mnl_attr_put_strz(reply, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME, name);
	mnl_attr_put_u64(reply, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR, count);
	mnl_attr_nest_end(reply, entry);
}

static void list_devices(void *buffer, mnl_cb_t take, void *context)
{
	UF_EACH (use, driver.uses) {
		struct nlmsghdr *reply = mnl_nlmsg_put_header(buffer);

		mnl_attr_put_u32(reply, RDMA_NLDEV_ATTR_DEV_INDEX, use->index);
		mnl_attr_put_strz(reply, RDMA_NLDEV_ATTR_DEV_NAME, use->device);

		struct nlattr *table = mnl_attr_nest_start(reply, RDMA_NLDEV_ATTR_RES_SUMMARY);

		put_count(reply, "qp", use->queue_pairs);
		put_count(reply, "ctx", !use->unopened);
		mnl_attr_nest_end(reply, table);
		take(reply, context);
	}
}

static void list_queue_pairs(void *buffer, mnl_cb_t take, void *context)
{
	UF_EACH (claim, driver.claims) {
		struct nlmsghdr *reply = mnl_nlmsg_put_header(buffer);
		struct nlattr *table = mnl_attr_nest_start(reply, RDMA_NLDEV_ATTR_RES_QP);
		struct nlattr *entry = mnl_attr_nest_start(reply, RDMA_NLDEV_ATTR_RES_QP_ENTRY);

		mnl_attr_put_u32(reply, RDMA_NLDEV_ATTR_RES_LQPN, 17);
		if (claim->module)
			mnl_attr_put_strz(reply, RDMA_NLDEV_ATTR_RES_KERN_NAME, claim->module);
		if (claim->pid)
			mnl_attr_put_u32(reply, RDMA_NLDEV_ATTR_RES_PID, claim->pid);
		mnl_attr_nest_end(reply, entry);
		mnl_attr_nest_end(reply, table);
		for (uint64_t i = 0; i < claim->queue_pairs; i++)
			if (take(reply, context) == MNL_CB_STOP)
				return;
	}
}

static uint32_t number_in(const struct nlmsghdr *request, uint16_t type)
{
	const struct nlattr *attribute = uf_netlink_attribute(request, GENL_HDRLEN, type);

	require(attribute);
	return mnl_attr_get_u32(attribute);
}

int __wrap_uf_netlink_ask(struct mnl_socket *socket UF_UNUSED, struct nlmsghdr *request,
			  mnl_cb_t take, void *context)
{
	_Alignas(struct nlmsghdr) char buffer[512];
	struct nlmsghdr *reply = mnl_nlmsg_put_header(buffer);

	mnl_nlmsg_put_extra_header(reply, GENL_HDRLEN);
	switch (request->nlmsg_type) {
	case RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_GET):
		list_devices(buffer, take, context);
		return 0;
	case RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_QP_GET):
		list_queue_pairs(buffer, take, context);
		return 0;
	case GENL_ID_CTRL:
		mnl_attr_put_u16(reply, CTRL_ATTR_FAMILY_ID, ETHTOOL_FAMILY);
		break;
	case ETHTOOL_FAMILY:
		if (driver.module_errno)
			return -driver.module_errno;
		mnl_attr_put(reply, ETHTOOL_A_MODULE_EEPROM_DATA,
			     number_in(request, ETHTOOL_A_MODULE_EEPROM_LENGTH),
			     driver.module + number_in(request, ETHTOOL_A_MODULE_EEPROM_OFFSET));
		break;
	default:
		return 0;
	}
	take(reply, context);
	return 0;
}
