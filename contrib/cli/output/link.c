#include "contrib/cli/output/link.h"

#include "contrib/cli/output/document.h"

static const char *const kinds[] = {
	[UF_PEER_SWITCH] = "switch",
	[UF_PEER_HOST] = "host",
	[UF_PEER_AGGREGATION] = "aggregationNode",
	[UF_PEER_ROUTER] = "router",
};

const char *uf_peer_kind_name(enum uf_peer_kind kind)
{
	return kinds[kind];
}

static bool add_end(cJSON *json, const char *key, const struct uf_cable_end *end)
{
	cJSON *object = cJSON_AddObjectToObject(json, key);

	return object && uf_document_add_text(object, "device", end->device) &&
	       uf_document_add_text(object, "port", end->port) &&
	       uf_document_add_text(object, "id", end->id) &&
	       uf_document_add_text(object, "kind", kinds[end->kind]) &&
	       uf_document_add_text(object, "description", end->description);
}

cJSON *uf_link_encode(const struct uf_cable *cable)
{
	cJSON *json = cJSON_CreateObject();

	if (uf_document_add_text(json, "fabric", cable->fabric) && add_end(json, "a", &cable->a) &&
	    add_end(json, "b", &cable->b) &&
	    uf_document_add_text(json, "state", cable->state == UF_UP ? "up" : "down") &&
	    uf_document_add_text(json, "width", cable->width) &&
	    uf_document_add_text(json, "speed", cable->speed) &&
	    cJSON_AddBoolToObject(json, "stale", cable->stale))
		return json;
	cJSON_Delete(json);
	return NULL;
}
