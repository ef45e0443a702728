/* Who holds queue pairs on this host's RDMA devices, from RDMA netlink and /proc. It needs no
 * privilege, but the kernel names only the processes in the caller's PID namespace. */
#pragma once

#include "common/base/list.h"
#include "common/machine/workload.h"

/* For each device. The kernel asks the firmware about every queue pair that it lists. */
enum { UF_QUEUE_PAIR_LIMIT = 4096, UF_HOLDER_LIMIT = 32 };

enum uf_holder_kind {
	UF_HOLDER_PROCESS,
	UF_HOLDER_KERNEL,
	UF_HOLDER_HIDDEN, /* A process that cannot be seen from here, or that has just ended. */
	UF_HOLDER_OTHER,  /* Those beyond the limits. */
};

/* Processes with the same command and workload are one holder. */
struct uf_holder {
	enum uf_holder_kind kind;
	const char *command; /* Or the kernel's module. */
	struct uf_workload workload;
	uint64_t queue_pairs;
};
struct uf_holders UF_LIST(struct uf_holder);

struct uf_device_use {
	const char *device;
	uint32_t index;
	uint64_t queue_pairs;
	bool unopened; /* By any process. */
};
struct uf_device_uses UF_LIST(struct uf_device_use);

/* Some queue pairs, as the kernel lists them. With neither a module nor a PID they are hidden. */
struct uf_claim {
	const char *module;
	uint32_t pid;
	uint64_t queue_pairs;
};
struct uf_claims UF_LIST(struct uf_claim);

/* Both return 0 or a negative errno, and the caller checks the arena. A kernel without RDMA has no
 * devices. */
int uf_device_uses_read(struct uf_arena *arena, struct uf_device_uses *uses);
int uf_claims_read(struct uf_arena *arena, const struct uf_device_use *use,
		   struct uf_claims *claims);

/* Looks processes up. Start with the first two members, and use it for one sample. */
struct uf_processes {
	struct uf_arena *arena;
	const char *root; /* Of /proc. The kubelet's links are in var/log/containers beside it. */
	struct UF_LIST(struct uf_process) known;
	struct uf_strings logs;
	bool logs_read;
};

/* Returns the holders, the largest first. Those beyond the limit are one more, and so are the queue
 * pairs of 'use' that were too many to list. */
struct uf_holders uf_holders_of(struct uf_processes *processes, const struct uf_device_use *use,
				struct uf_claims claims);
