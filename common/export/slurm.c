#include "common/export/slurm.h"

#include <string.h>

#include "common/schedule/hostlist.h"

/* The name that it was chosen by. Else the short one, unless that is shared or starts an address.
 */
static const char *name_of(struct uf_export *export, const struct uf_host *host)
{
	const char *name = host->meta.name, *spelling = uf_map_get(&export->spellings, name);
	size_t length = strcspn(name, ".");

	if (spelling)
		return spelling;
	if (!name[length] || !name[strspn(name, "0123456789.")])
		return name;

	const struct uf_indexed_name *kin = uf_name_index_kin(&export->names, name);

	return kin && kin->next ? name : uf_strndup(export->arena, name, length);
}

const char *uf_slurm_nodes(struct uf_export *export, struct uf_host_refs hosts)
{
	struct uf_strings names = { 0 };

	UF_EACH (host, hosts)
		uf_strings_add(export->arena, &names, name_of(export, *host));
	return uf_hostlist_compress(export->arena, names);
}

struct uf_slurm_units uf_slurm_switches(struct uf_export *export)
{
	struct uf_domains domains = uf_export_domains(export);
	struct uf_slurm_units units = { 0 };

	UF_EACH (domain, domains) {
		struct uf_slurm_unit unit = { .name = (*domain)->name };
		struct uf_strings children = { 0 };

		UF_EACH (child, (*domain)->children)
			uf_strings_add(export->arena, &children, (*child)->name);
		if (children.n)
			unit.children = uf_strings_join(export->arena, children, ",");
		else
			unit.nodes = uf_slurm_nodes(export, (*domain)->hosts);
		UF_APPEND(export->arena, &units, unit);
	}
	return units;
}
