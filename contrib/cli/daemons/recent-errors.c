#include "contrib/cli/daemons/recent-errors.h"

#include "common/base/text.h"
#include "contrib/cli/daemons/consult.h"
#include "contrib/cli/daemons/daemons.h"

#define WORST_PORTS "ports?sort=errors&limit=200"

static const char *text_of(struct uf_arena *arena, const cJSON *item, const char *key)
{
	return uf_text_clean(arena, cJSON_GetStringValue(cJSON_GetObjectItem(item, key)));
}

static bool has_symptom(struct uf_symptoms symptoms, struct uf_end at)
{
	UF_EACH (symptom, symptoms)
		if (uf_rule_named(symptom->rule) == UF_RULE_LINK_ERRORS &&
		    uf_same(symptom->at.device, at.device) && uf_same(symptom->at.port, at.port))
			return true;
	return false;
}

static bool breaks_rule(const struct uf_inventory *inventory, struct uf_end at)
{
	UF_EACH (fabric, inventory->fabrics)
		if (has_symptom(fabric->telemetry.symptoms, at))
			return true;
	UF_EACH (device, inventory->switches)
		if (has_symptom(device->telemetry.symptoms, at))
			return true;
	UF_EACH (host, inventory->hosts)
		if (has_symptom(host->telemetry.symptoms, at))
			return true;
	return false;
}

static void add_port(struct uf_arena *arena, const struct uf_inventory *inventory,
		     const char *fabric, const cJSON *item, struct uf_flaws *flaws)
{
	double errors = cJSON_GetNumberValue(cJSON_GetObjectItem(item, "errorsLastHour"));

	if (!(errors >= 1))
		return;

	struct uf_end at = { text_of(arena, item, "device"), text_of(arena, item, "id"),
			     text_of(arena, item, "port") };
	struct uf_end peer = { text_of(arena, item, "peerDevice"), NULL,
			       text_of(arena, item, "peerPort") };

	if (!breaks_rule(inventory, at))
		UF_APPEND(arena, flaws,
			  { UF_CHECK_ERRORS, UF_INFO, .fabric = fabric, .at = at, .peer = peer,
			    .title = "Ports with errors in the last hour, but no alarm",
			    .message = uf_sprintf(arena, "It counted %.0f, on the cable to %s/%s.",
						  errors, uf_or(peer.device, "?"),
						  uf_or(peer.port, "?")) });
}

static void ask(struct uf_daemons *daemons, const struct uf_inventory *inventory,
		const char *fabric, struct uf_flaws *flaws)
{
	struct uf_arena *arena = &daemons->cli->arena;
	struct uf_error why;
	const cJSON *items = uf_daemons_consult(daemons, fabric, "traffic?top=1", &why), *item;
	const char *problem = items ? text_of(arena, items->child, "problem") : NULL;
	const char *gap = problem ? uf_sprintf(arena, "No errors are counted: %s.", problem) : NULL;

	items = items && !gap ? uf_daemons_consult(daemons, fabric, WORST_PORTS, &why) : NULL;
	cJSON_ArrayForEach (item, items)
		add_port(arena, inventory, fabric, item, flaws);
	if (!items)
		UF_APPEND(arena, flaws,
			  { UF_CHECK_ERRORS, UF_INFO, .unknown = true, .fabric = fabric,
			    .message = gap
					       ?: uf_sprintf(arena,
							     "Only errors that break a rule are "
							     "known, since %s.",
							     why.text) });
}

int uf_recent_errors(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_flaws *flaws)
{
	struct uf_daemons daemons;
	bool followed = false;

	if (!uf_daemons_may_ask(cli))
		return 0;

	int status = uf_daemons_open(cli, false, &daemons);

	UF_EACH (fabric, inventory->fabrics)
		if (!status)
			ask(&daemons, inventory, fabric->meta.name, flaws);
	UF_EACH (device, inventory->switches)
		followed |= uf_is_gnmi_switch(device);
	if (!status && followed)
		ask(&daemons, inventory, UF_ETHERNET, flaws);
	uf_daemons_close(&daemons);
	return status;
}
