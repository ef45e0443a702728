/* The forms that a write can take. A NULL body stands for a failed allocation. */

#include "k8s-sync/codec.h"
#include "k8s-sync/writer.h"

/* Without it, a field that an outdated CRD lacks would be dropped in silence. */
#define STRICT "fieldValidation=Strict"

/* Returns {"metadata": {"name", "resourceVersion"}, KEY: VALUE}, and takes 'value'. */
static cJSON *envelope(const struct uf_meta *target, const char *key, cJSON *value)
{
	struct uf_meta meta = { .name = target->name,
				.resource_version = target->resource_version };
	cJSON *body = uf_encode(&uf_node_schema, &meta, UF_ENCODE_PLAIN);

	if (uf_json_add(body, key, value))
		return body;
	cJSON_Delete(body);
	return NULL;
}

void uf_write_create(struct uf_write *write, const struct uf_kind *kind, const char *name)
{
	write->method = "POST";
	write->suffix = "";
	write->content_type = "application/json";
	write->body = uf_kind_wrap(
		kind, envelope(&(struct uf_meta){ .name = name }, "spec", cJSON_CreateObject()));
}

void uf_write_delete(struct uf_write *write, const struct uf_meta *stored)
{
	write->method = "DELETE";
	write->suffix = "";
	write->content_type = "application/json";
	write->uid = stored->uid;
	write->body = cJSON_CreateObject();
	if (!cJSON_AddStringToObject(cJSON_AddObjectToObject(write->body, "preconditions"),
				     "resourceVersion", stored->resource_version))
		write->arena.failed = true;
}

void uf_write_labels(struct uf_write *write, const struct uf_meta *stored, struct uf_pairs labels)
{
	struct uf_meta meta = { .resource_version = stored->resource_version, .labels = labels };

	write->method = "PATCH";
	write->suffix = "?fieldManager=" UF_LEADER_NAME;
	write->content_type = UF_MERGE_PATCH;
	write->body = uf_encode(&uf_node_schema, &meta, UF_ENCODE_PLAIN);
}

void uf_write_merge_status(struct uf_write *write, const struct uf_meta *stored,
			   const struct uf_schema *schema, const void *status)
{
	write->method = "PATCH";
	write->suffix = "/status?" STRICT "&fieldManager=" UF_LEADER_NAME;
	write->content_type = UF_MERGE_PATCH;
	write->body = envelope(stored, "status", uf_encode(schema, status, UF_ENCODE_MERGE));
}

void uf_write_apply_status(struct uf_write *write, const struct uf_kind *kind,
			   const struct uf_meta *target, const char *manager, cJSON *status)
{
	write->method = "PATCH";
	write->suffix = uf_sprintf(&write->arena, "/status?force=true&fieldManager=%s", manager);
	write->content_type = UF_APPLY_PATCH;
	write->paced = true;
	write->body = uf_kind_wrap(kind, envelope(target, "status", status));
}
