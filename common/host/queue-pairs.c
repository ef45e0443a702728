#include "common/host/queue-pairs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/host/netlink.h"
#include "common/host/sysfs.h"

enum { CGROUPS_SIZE_LIMIT = 65536, LOG_LIMIT = 4096 };

struct uf_process {
	uint32_t pid;
	struct uf_holder holder;
};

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

/* The links may be read by anyone, unlike the logs that they lead to. */
static void read_log_links(struct uf_processes *processes)
{
	char path[PATH_MAX];

	processes->logs_read = true;
	snprintf(path, sizeof(path), "%s/../var/log/containers", processes->root);

	DIR *dir = opendir(path);

	if (!dir)
		return;
	for (struct dirent *entry; processes->logs.n < LOG_LIMIT && (entry = readdir(dir));) {
		ssize_t length = readlinkat(dirfd(dir), entry->d_name, path, sizeof(path) - 1);

		if (length > 0)
			uf_strings_add(processes->arena, &processes->logs,
				       uf_strndup(processes->arena, path, (size_t)length));
	}
	closedir(dir);
}

static struct uf_workload workload_of(struct uf_processes *processes, uint32_t pid)
{
	struct uf_arena scratch = { 0 }, *arena = processes->arena;
	char path[PATH_MAX], *text = NULL;
	struct uf_error err;

	snprintf(path, sizeof(path), "%s/%u/cgroup", processes->root, pid);
	if (uf_file_read(path, CGROUPS_SIZE_LIMIT, &text, &err) < 0)
		return (struct uf_workload){ 0 };

	struct uf_workload found = uf_workload_of(&scratch, text);
	struct uf_workload workload = { .pod_uid = uf_strdup(arena, found.pod_uid),
					.slurm_job = uf_strdup(arena, found.slurm_job) };

	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	free(text);
	if (workload.pod_uid && !processes->logs_read)
		read_log_links(processes);
	for (size_t i = 0; i < processes->logs.n && !workload.pod_name; i++)
		uf_workload_name(arena, &workload, processes->logs.items[i]);
	return workload;
}

static struct uf_holder holder_of(struct uf_processes *processes, const struct uf_claim *claim)
{
	struct uf_sysfs proc = { .root = processes->root, .arena = processes->arena };
	struct uf_holder holder = { .kind = UF_HOLDER_HIDDEN };

	if (claim->module)
		return (struct uf_holder){ .kind = UF_HOLDER_KERNEL, .command = claim->module };
	if (!claim->pid)
		return holder;
	UF_EACH (process, processes->known)
		if (process->pid == claim->pid)
			return process->holder;
	holder.command = uf_sysfs_text(&proc, "%u/comm", claim->pid);
	holder.workload = workload_of(processes, claim->pid);
	if (holder.command || holder.workload.pod_uid || holder.workload.slurm_job)
		holder.kind = UF_HOLDER_PROCESS;
	UF_APPEND(processes->arena, &processes->known, { claim->pid, holder });
	return holder;
}

static int compare_names(const struct uf_holder *x, const struct uf_holder *y)
{
	return UF_ORDER(x->kind, y->kind)
		       ?: uf_text_compare(x->command, y->command)
		       ?: uf_text_compare(x->workload.pod_uid, y->workload.pod_uid)
		       ?: uf_text_compare(x->workload.slurm_job, y->workload.slurm_job);
}

static int compare_sizes(const void *a, const void *b)
{
	const struct uf_holder *x = a, *y = b;

	return UF_ORDER(y->queue_pairs, x->queue_pairs) ?: compare_names(x, y);
}

static void add_holder(struct uf_arena *arena, struct uf_holders *holders, struct uf_holder holder)
{
	UF_EACH (known, *holders) {
		if (!compare_names(known, &holder)) {
			known->queue_pairs += holder.queue_pairs;
			return;
		}
	}
	UF_APPEND(arena, holders, holder);
}

struct uf_holders uf_holders_of(struct uf_processes *processes, const struct uf_device_use *use,
				struct uf_claims claims)
{
	struct uf_holder rest = { .kind = UF_HOLDER_OTHER };
	struct uf_holders holders = { 0 };
	uint64_t listed = 0;

	UF_EACH (claim, claims) {
		struct uf_holder holder = holder_of(processes, claim);

		holder.queue_pairs = claim->queue_pairs;
		listed += claim->queue_pairs;
		add_holder(processes->arena, &holders, holder);
	}
	UF_SORT(holders, compare_sizes);
	if (listed == UF_QUEUE_PAIR_LIMIT && use->queue_pairs > listed)
		rest.queue_pairs = use->queue_pairs - listed;
	while (holders.n > UF_HOLDER_LIMIT)
		rest.queue_pairs += holders.items[--holders.n].queue_pairs;
	if (rest.queue_pairs)
		UF_APPEND(processes->arena, &holders, rest);
	return holders;
}
