/* Which processes, pods and jobs are behind the queue pairs that the kernel lists. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/host/queue-pairs.h"
#include "common/host/sysfs.h"

enum { CGROUPS_SIZE_LIMIT = 65536, LOG_LIMIT = 4096 };

struct uf_process {
	uint32_t pid;
	struct uf_holder holder;
};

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
