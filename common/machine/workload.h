/* Which pod or batch job a process belongs to, from text that any user may read. */
#pragma once

#include "common/base/arena.h"

/* What is not known is NULL. */
struct uf_workload {
	const char *pod_uid, *pod_name, *pod_namespace;
	const char *slurm_job;
};

/* Reads the untrusted text of /proc/PID/cgroup, of either version and either of the kubelet's
 * drivers. It gives no name and no namespace. */
struct uf_workload uf_workload_of(struct uf_arena *arena, const char *cgroups);

/* Reads the path of a container's log, .../NAMESPACE_NAME_UID/CONTAINER/0.log, and names the pod of
 * 'workload' if it is that one. */
void uf_workload_name(struct uf_arena *arena, struct uf_workload *workload, const char *log_path);
