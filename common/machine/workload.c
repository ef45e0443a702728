#include "common/machine/workload.h"

#include <string.h>

#include "common/base/list.h"
#include "common/base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyz.-"

/* A static pod has a hash in place of a UUID. */
enum { UUID_LENGTH = 36, HASH_LENGTH = 32, JOB_DIGITS = 10, NAME_LIMIT = 253 };

/* "podUID" with the driver cgroupfs, and "kubepods-burstable-podUID.slice" with systemd, where the
 * dashes of the UID are underscores. */
static const char *pod_uid_in(struct uf_arena *arena, const char *folder)
{
	const char *start = uf_after(folder, "pod") ?: uf_after(strstr(folder, "-pod"), "-pod");
	size_t length = start ? strspn(start, DIGITS "abcdef-_") : 0;

	if ((length != UUID_LENGTH && length != HASH_LENGTH) ||
	    (start[length] && !uf_after(start + length, ".slice")))
		return NULL;

	char *uid = uf_strndup(arena, start, length);

	for (char *c = uid; c && (c = strchr(c, '_'));)
		*c = '-';
	return uid;
}

static const char *job_in(const char *folder)
{
	const char *id = uf_after(folder, "job_");
	size_t length = id ? strspn(id, DIGITS) : 0;

	return length && length <= JOB_DIGITS && !id[length] ? id : NULL;
}

/* The outermost match counts, since a process may name the groups below its own. "kubepods" need
 * not be in the path: inside a cgroup namespace, the paths of others start with "/..". */
struct uf_workload uf_workload_of(struct uf_arena *arena, const char *cgroups)
{
	struct uf_strings lines = uf_strings_split(arena, cgroups, "\n");
	struct uf_workload workload = { 0 };

	UF_EACH (line, lines) {
		struct uf_strings folders = uf_strings_split(arena, *line, "/");
		bool in_slurm = false;

		UF_EACH (folder, folders) {
			workload.pod_uid = workload.pod_uid ?: pod_uid_in(arena, *folder);
			if (in_slurm)
				workload.slurm_job = workload.slurm_job ?: job_in(*folder);
			in_slurm = in_slurm || strstr(*folder, "slurm");
		}
	}
	return workload;
}

static bool is_name(const char *text)
{
	return strlen(text) <= NAME_LIMIT && !text[strspn(text, NAME_CHARACTERS)];
}

void uf_workload_name(struct uf_arena *arena, struct uf_workload *workload, const char *log_path)
{
	if (!workload->pod_uid || !log_path || !strstr(log_path, workload->pod_uid))
		return;

	struct uf_strings folders = uf_strings_split(arena, log_path, "/");

	UF_EACH (folder, folders) {
		struct uf_strings parts = uf_strings_split(arena, *folder, "_");

		if (parts.n == 3 && uf_same(parts.items[2], workload->pod_uid) &&
		    is_name(parts.items[0]) && is_name(parts.items[1])) {
			workload->pod_namespace = parts.items[0];
			workload->pod_name = parts.items[1];
		}
	}
}
