/* Targets for what a host's modules and processes say of themselves. */
#include "common/machine/module.h"
#include "common/machine/workload.h"
#include "tests/fuzz/fuzz.h"

/* The input is the ranges, one after another. Those past its end cannot be read. */
bool fuzz_module(struct input *input)
{
	struct uf_module module = { 0 };
	struct uf_module_reading reading;
	struct uf_module_identity identity;
	size_t used = 0;

	for (const struct uf_module_range *range; (range = uf_module_next(&module));) {
		const uint8_t *bytes = (const uint8_t *)input->text + MIN(used, input->size);

		used += range->length;
		uf_module_take(&module, used <= input->size ? bytes : NULL);
	}
	uf_module_measure(&module, &reading);
	if (!uf_module_identify(&module, &identity))
		return false;
	check_text(identity.vendor);
	check_text(identity.part);
	check_text(identity.serial);
	return true;
}

/* The first line is the path of a container's log, and the rest a process's cgroups. */
bool fuzz_cgroups(struct input *input)
{
	const char *log_path = input_line(input);
	struct uf_workload workload = uf_workload_of(&input->arena, input->text);

	uf_workload_name(&input->arena, &workload, log_path);
	check_text(workload.pod_uid);
	check_text(workload.pod_name);
	check_text(workload.pod_namespace);
	check_text(workload.slurm_job);
	return workload.pod_name || workload.slurm_job;
}
