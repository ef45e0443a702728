/* The Fabric's spec.forget, as a set of words in lower case. A whole host is "HOST/". */
#include <stdio.h>

#include "common/base/text.h"
#include "common/infiniband/survey.h"

static void add(struct uf_survey *survey, const char *word)
{
	uf_map_set(&survey->scratch, &survey->forgotten,
		   uf_lower(uf_strdup(&survey->scratch, word)), survey);
}

static bool names_pair(const struct uf_survey *survey, const char *first, const char *separator,
		       const char *second)
{
	char word[2 * (UF_TEXT_LIMIT + 1)];

	if (!first || !uf_map_count(&survey->forgotten))
		return false;
	snprintf(word, sizeof(word), "%s%s%s", first, separator, uf_or(second, ""));
	return uf_map_get(&survey->forgotten, uf_lower(word));
}

static bool names(const struct uf_survey *survey, const char *word)
{
	return names_pair(survey, word, "", NULL);
}

/* A NIC knows only the GUID of its port, and the GUID of its switch. The switch knows the rest. */
static void add_what_is_behind(struct uf_survey *survey, const struct uf_switch *before)
{
	if (uf_forgets_switch(survey, before) &&
	    !uf_guid_index_get_text(survey->present, before->status.switch_id))
		add(survey,
		    uf_sprintf(&survey->scratch, "%s/*", uf_or(before->status.switch_id, "")));
	UF_EACH (port, before->status.ports)
		if (port->peer.kind == UF_PEER_HOST && names(survey, port->peer.id))
			add(survey, port->peer.port_id);
}

void uf_survey_read_forget(struct uf_survey *survey)
{
	const struct uf_forget *forget = &survey->input->spec.forget;
	const char *done = survey->previous->fabric.status.forgotten;
	uint64_t guid;

	survey->view->fabric.status.forgotten =
		uf_strdup(survey->arena, uf_or(forget->request, done));
	if (!uf_or(forget->request, NULL) || uf_same(forget->request, done))
		return;
	UF_EACH (host, forget->hosts)
		add(survey, uf_sprintf(&survey->scratch, "%s/", *host));
	UF_EACH (device, forget->devices) {
		add(survey, *device);
		if (uf_guid_parse(*device, &guid))
			add(survey, uf_guid_text(guid).text);
	}
	UF_EACH (before, survey->previous->switches)
		add_what_is_behind(survey, before);
}

bool uf_forgets_switch(const struct uf_survey *survey, const struct uf_switch *before)
{
	return names(survey, before->status.switch_id) || names(survey, before->status.name) ||
	       names(survey, before->meta.name);
}

bool uf_forgets_nic(const struct uf_survey *survey, const struct uf_old_nic *old)
{
	const char *host = old->host->meta.name;

	return names(survey, old->nic->guid) || names_pair(survey, host, "/", NULL) ||
	       names_pair(survey, host, "/", old->nic->name) ||
	       names_pair(survey, old->nic->neighbor.switch_id, "/", "*");
}

bool uf_forgets_peer(const struct uf_survey *survey, const struct uf_peer *peer)
{
	return peer->kind != UF_PEER_SWITCH &&
	       (names(survey, peer->id) || names(survey, peer->port_id));
}
