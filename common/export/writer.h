/* What the writers of formats share. Any failure to allocate shows in the export's arena. */
#pragma once

#include "common/export/export.h"

int uf_write_slurm_tree(struct uf_export *export);
int uf_write_slurm_block(struct uf_export *export);
int uf_write_slurm_yaml(struct uf_export *export);
int uf_write_kueue(struct uf_export *export);
int uf_write_kai(struct uf_export *export);
int uf_write_volcano(struct uf_export *export);
int uf_write_dot(struct uf_export *export);

/* Returns the tree's domains, each after its children. A fabric that has one child is left out,
 * since that child is then its root. */
struct uf_domains uf_export_domains(struct uf_export *export);

/* Warns that 'hosts', if there are any, are left out because they 'are' so. */
void uf_export_leave_out(struct uf_export *export, struct uf_host_refs hosts, const char *are);

/* Adds 'item' to 'parent', which with no 'key' is an array. Returns 'item' or NULL. */
cJSON *uf_export_add(struct uf_export *export, cJSON *parent, const char *key, cJSON *item);

#define UF_ADD_OBJECT(export, parent, key) uf_export_add(export, parent, key, cJSON_CreateObject())
#define UF_ADD_ARRAY(export, parent, key) uf_export_add(export, parent, key, cJSON_CreateArray())
#define UF_ADD_TEXT(export, parent, key, text) \
	uf_export_add(export, parent, key, cJSON_CreateString(text))

/* Of the Topology and the ResourceFlavor. Jobs and queues refer to it. */
#define UF_EXPORT_NAME "unifabric"

/* Appends a Kubernetes object to the document, and returns its spec. */
cJSON *uf_export_object(struct uf_export *export, const char *api_version, const char *kind,
			const char *name);

/* Appends a Topology, which is the same to Kueue and to KAI. */
void uf_export_topology(struct uf_export *export, const char *api_version);
