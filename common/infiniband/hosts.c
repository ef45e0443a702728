/* Finds the host of each adapter, and the name of that host's FabricNode. */
#include <string.h>

#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/infiniband/survey.h"

enum { UNRESOLVED_LIMIT = 2000 };

/* What is known of one adapter. */
struct evidence {
	struct uf_device *device;
	struct uf_description mapped, described;
	struct uf_claimants claimants;
	const struct uf_guid_name *listed; /* In the host map. */
	const struct uf_old_nic *old;
};

struct resolver {
	struct uf_survey *survey;
	/* "HOST DEVICE" for each one seen, and "HOST" once one repeats. */
	struct uf_map installers;
	bool counted; /* Most subnets have no installer's name, so they are counted on demand. */
};

static struct evidence gather(struct uf_survey *survey, struct uf_device *device)
{
	const struct uf_view_input *input = survey->input;
	const regex_t *pattern = input->config->infiniband.host_pattern;
	const struct uf_guid_name *mapped = uf_guid_map_find(input->name_map, device->guid);
	struct uf_ib_ports ports = uf_survey_ports(survey, device);
	struct evidence found = {
		.device = device,
		.mapped = uf_description_read(&survey->scratch, mapped ? mapped->name : NULL,
					      pattern),
		.described = uf_description_read(&survey->scratch, device->description, pattern),
	};

	uf_claims_gather(&survey->claims, device->guid, &found.claimants);
	UF_EACH (port, ports) {
		uint64_t guid = uf_survey_port_guid(survey, port);

		uf_claims_gather(&survey->claims, guid, &found.claimants);
		found.listed = found.listed ?: uf_guid_map_find(input->host_map, guid);
		found.old = found.old ?: uf_guid_index_get(survey->old_nics_by_guid, guid);
	}
	found.listed = found.listed ?: uf_guid_map_find(input->host_map, device->guid);
	return found;
}

static void count_installer(struct resolver *resolver, const struct evidence *found)
{
	const struct uf_description *text = found->mapped.host ? &found->mapped : &found->described;

	if (text->kind != UF_DESCRIBES_INSTALLER)
		return;

	struct uf_survey *survey = resolver->survey;
	const char *key =
		uf_sprintf(&survey->scratch, "%s %s", text->host, uf_or(text->device, ""));

	uf_map_set(&survey->scratch, &resolver->installers,
		   uf_map_get(&resolver->installers, key) ? text->host : key, resolver);
}

static void count_installers(struct resolver *resolver)
{
	resolver->counted = true;
	UF_EACH (entry, resolver->survey->present) {
		struct uf_device *device = entry->value;

		if (device->kind != UF_PEER_HOST)
			continue;

		struct evidence found = gather(resolver->survey, device);

		count_installer(resolver, &found);
	}
}

static size_t match(const struct uf_name_index *index, const char *host, const char **name)
{
	*name = NULL;
	return index && uf_map_count(&index->by_short_name) ? uf_name_index_match(index, host, name)
							    : 0;
}

static bool names_host(const struct resolver *resolver, const struct uf_description *text)
{
	const char *node;

	if (text->kind != UF_DESCRIBES_INSTALLER)
		return text->kind == UF_DESCRIBES_HOST;
	return match(resolver->survey->input->nodes, text->host, &node) == 1 &&
	       !uf_map_get(&resolver->installers, text->host);
}

/* Whether the names are the same, or one is the other cut at its first dot. */
static bool fits(const char *a, const char *b)
{
	size_t length = strcspn(a, ".");

	return !strcmp(a, b) ||
	       (length == strcspn(b, ".") && !strncmp(a, b, length) && (!a[length] || !b[length]));
}

static const char *fabric_node_name(const struct uf_survey *survey, const char *host,
				    const struct uf_old_nic *old)
{
	const char *node, *name;
	bool ambiguous = match(survey->input->nodes, host, &node) > 1;

	if (!ambiguous && match(&survey->claims.hook_names, host, &name) == 1)
		return name;
	if (old && fits(host, old->host->meta.name))
		return old->host->meta.name;
	if (!ambiguous && match(&survey->claims.names, host, &name) == 1)
		return name;
	return node ?: host;
}

static void report_double_claim(struct uf_survey *survey, const struct evidence *found)
{
	uf_survey_report(
		survey, "double-claim", found->device->id,
		uf_sprintf(survey->arena,
			   "The hooks of %s and %s both list this adapter, so neither names it.",
			   found->claimants.first->meta.name, found->claimants.second->meta.name));
}

/* Leaves the device's name NULL if nothing names its host. The NIC that its switch port last had
 * does not, because the cable may now lead to another machine. */
static void resolve(struct resolver *resolver, const struct evidence *found)
{
	struct uf_survey *survey = resolver->survey;
	struct uf_device *device = found->device;
	const char *name = NULL, *host = NULL, *device_name = NULL;

	if (found->listed) {
		host = found->listed->name;
		device_name = found->listed->device ?: found->mapped.device;
	} else if (names_host(resolver, &found->mapped)) {
		host = found->mapped.host;
		device_name = found->mapped.device;
	} else if (names_host(resolver, &found->described)) {
		host = found->described.host;
	}

	if (found->claimants.second)
		report_double_claim(survey, found);
	else
		device->claimant = found->claimants.first;
	if (device->claimant)
		name = device->claimant->meta.name;
	else if (host)
		name = fabric_node_name(survey, host, found->old);

	if (name) {
		device->described_device = found->described.device;
		device->device_name = device_name ?: found->described.device;
	} else if (found->old) {
		name = found->old->host->meta.name;
	}
	device->name = uf_strdup(survey->arena, name);
}

static const char *why_unresolved(const struct resolver *resolver, const struct evidence *found)
{
	if (found->claimants.second)
		return "two hooks claim it";
	switch (found->described.kind) {
	case UF_DESCRIBES_FACTORY:
		return "it has the factory description";
	case UF_DESCRIBES_LOCALHOST:
		return "localhost names no host";
	case UF_DESCRIBES_INSTALLER:
		return uf_map_get(&resolver->installers, found->described.host)
			       ? "several machines have this default name"
			       : "no Node has this default name";
	default:
		return "its description holds no host name";
	}
}

static void list_unresolved(struct resolver *resolver, const struct evidence *found)
{
	struct uf_survey *survey = resolver->survey;
	struct uf_fabric_status *status = &survey->view->fabric.status;
	struct uf_ib_ports ports = uf_survey_ports(survey, found->device);
	struct uf_neighbor neighbor = { 0 };

	uf_guid_index_add(&survey->scratch, &survey->unresolved, found->device->guid, NULL);
	if (++status->counts.unresolved_adapters > UNRESOLVED_LIMIT)
		return;
	UF_EACH (port, ports)
		if (!neighbor.switch_id)
			neighbor = uf_survey_neighbor(survey, port);
	UF_APPEND(survey->arena, &status->unresolved,
		  { .guid = found->device->id,
		    .description = found->device->description,
		    .reason = why_unresolved(resolver, found),
		    .switch_name = neighbor.hostname,
		    .switch_id = neighbor.switch_id,
		    .switch_port = neighbor.port });
}

static int compare_unresolved(const void *a, const void *b)
{
	const struct uf_unresolved *x = a, *y = b;
	int order = uf_text_compare_natural(x->switch_name, y->switch_name)
			    ?: uf_text_compare_natural(x->switch_port, y->switch_port);

	return order ?: uf_text_compare(x->guid, y->guid);
}

static void resolve_adapter(struct resolver *resolver, struct uf_device *device)
{
	struct evidence found = gather(resolver->survey, device);

	if (!resolver->counted && (found.mapped.kind == UF_DESCRIBES_INSTALLER ||
				   found.described.kind == UF_DESCRIBES_INSTALLER))
		count_installers(resolver);
	resolve(resolver, &found);
	if (device->name)
		resolver->survey->view->fabric.status.counts.host_adapters++;
	else
		list_unresolved(resolver, &found);
}

void uf_survey_resolve_hosts(struct uf_survey *survey)
{
	struct resolver resolver = { .survey = survey };

	UF_EACH (entry, survey->present)
		if (((struct uf_device *)entry->value)->kind == UF_PEER_HOST)
			resolve_adapter(&resolver, entry->value);
	UF_SORT(survey->view->fabric.status.unresolved, compare_unresolved);
	uf_map_clear(&resolver.installers, NULL);
}
