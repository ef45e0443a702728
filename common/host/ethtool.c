#include "common/host/ethtool.h"

#include <bsd/string.h>
#include <errno.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/host/netlink.h"

/* The values of a driver's own statistics are not in ethtool's netlink interface. */
static int command(int fd, const char *interface, void *data)
{
	struct ifreq request = { .ifr_data = data };

	if (strlcpy(request.ifr_name, interface, IFNAMSIZ) >= IFNAMSIZ)
		return -ENODEV;
	return ioctl(fd, SIOCETHTOOL, &request) < 0 ? -errno : 0;
}

/* The kernel writes as many as the driver has at that moment, whatever room it is told of. So each
 * table has room for the limit, in pages that cost nothing until used, and then a page that faults.
 */
static size_t table_size(size_t item_size)
{
	return UF_ETHTOOL_LIMIT * item_size + 2 * (size_t)getpagesize();
}

static void *map_table(size_t item_size)
{
	size_t size = table_size(item_size);
	void *table = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (table == MAP_FAILED)
		return NULL;
	madvise(table, size, MADV_NOHUGEPAGE);
	if (!mprotect(table, size - (size_t)getpagesize(), PROT_READ | PROT_WRITE))
		return table;
	munmap(table, size);
	return NULL;
}

static int read_tables(int fd, const char *interface, struct ethtool_gstrings *names,
		       struct ethtool_stats *values)
{
	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	values->cmd = ETHTOOL_GSTATS;

	int rc = command(fd, interface, names) ?: command(fd, interface, values);

	if (rc == -EFAULT || (!rc && names->len > UF_ETHTOOL_LIMIT))
		return -E2BIG;
	/* As when queues were added between the two. */
	return !rc && names->len != values->n_stats ? -EAGAIN : rc;
}

int uf_ethtool_statistics(struct uf_arena *arena, const char *interface,
			  bool (*wanted)(const char *name), struct uf_statistics *statistics)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;

	struct ethtool_gstrings *names = map_table(ETH_GSTRING_LEN);
	struct ethtool_stats *values = map_table(sizeof(uint64_t));
	int rc = names && values ? read_tables(fd, interface, names, values) : -ENOMEM;

	for (size_t i = 0; !rc && i < names->len; i++) {
		char name[ETH_GSTRING_LEN + 1] = "";

		memcpy(name, names->data + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
		if (wanted(name))
			UF_APPEND(arena, statistics, { uf_strdup(arena, name), values->data[i] });
	}
	if (names)
		munmap(names, table_size(ETH_GSTRING_LEN));
	if (values)
		munmap(values, table_size(sizeof(uint64_t)));
	close(fd);
	return rc == -EOPNOTSUPP || rc == -ENODEV ? 0 : rc;
}

static struct nlmsghdr *start_request(void *buffer, uint16_t family, uint8_t name)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST;
	*header = (struct genlmsghdr){ .cmd = name, .version = ETHTOOL_GENL_VERSION };
	return request;
}

static int take_family(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *id = uf_netlink_attribute(message, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	*(uint16_t *)context = id ? mnl_attr_get_u16(id) : 0;
	return MNL_CB_STOP;
}

static int take_range(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *data =
		uf_netlink_attribute(message, GENL_HDRLEN, ETHTOOL_A_MODULE_EEPROM_DATA);
	bool whole = data && mnl_attr_get_payload_len(data) == uf_module_next(context)->length;

	uf_module_take(context, whole ? mnl_attr_get_payload(data) : NULL);
	return MNL_CB_STOP;
}

static int read_range(struct mnl_socket *socket, struct nlmsghdr *request, const char *interface,
		      struct uf_module *module)
{
	const struct uf_module_range *range = uf_module_next(module);
	struct nlattr *header = mnl_attr_nest_start(request, ETHTOOL_A_MODULE_EEPROM_HEADER);

	mnl_attr_put_strz(request, ETHTOOL_A_HEADER_DEV_NAME, interface);
	mnl_attr_nest_end(request, header);
	mnl_attr_put_u8(request, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, range->address);
	mnl_attr_put_u8(request, ETHTOOL_A_MODULE_EEPROM_PAGE, range->page);
	mnl_attr_put_u32(request, ETHTOOL_A_MODULE_EEPROM_OFFSET, range->offset);
	mnl_attr_put_u32(request, ETHTOOL_A_MODULE_EEPROM_LENGTH, range->length);

	int rc = uf_netlink_ask(socket, request, take_range, module);

	if (uf_module_next(module) == range)
		uf_module_take(module, NULL);
	return rc;
}

int uf_ethtool_module(const char *interface, struct uf_module *module)
{
	_Alignas(struct nlmsghdr) char buffer[UF_NETLINK_BUFFER_SIZE];
	struct nlmsghdr *request = start_request(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	uint16_t family = 0;

	if (!socket)
		return -errno;
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME);

	int rc = uf_netlink_ask(socket, request, take_family, &family);

	/* Only the first range must be there. A module may lack a page that it claims. */
	for (bool first = true; !rc && uf_module_next(module); first = false) {
		request = start_request(buffer, family, ETHTOOL_MSG_MODULE_EEPROM_GET);
		rc = read_range(socket, request, interface, module);
		rc = first ? rc : 0;
	}
	mnl_socket_close(socket);
	return rc;
}
