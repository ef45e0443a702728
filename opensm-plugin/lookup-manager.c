/* /api/v1/manager */
#include "common/infiniband/manager.h"

#include "common/base/text.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/osm.h"

/* The map's keys are port GUIDs. Its ports may have been freed since it was filled. */
static struct uf_strings list_members(struct uf_arena *arena, const cl_map_t *members, bool all)
{
	struct uf_strings guids = { 0 };

	if (all) {
		uf_strings_add(arena, &guids, UF_ALL_PORTS);
		return guids;
	}
	for (cl_map_iterator_t each = cl_map_head(members); each != cl_map_end(members);
	     each = cl_map_next(each))
		uf_strings_add(arena, &guids,
			       uf_strdup(arena, uf_guid_text(cl_ntoh64(cl_map_key(each))).text));
	return guids;
}

static bool have_member_in_common(const cl_map_t *a, const cl_map_t *b)
{
	for (cl_map_iterator_t each = cl_map_head(a); each != cl_map_end(a);
	     each = cl_map_next(each))
		if (cl_map_get(b, cl_map_key(each)))
			return true;
	return false;
}

static struct uf_partition copy_partition(struct uf_arena *arena, const osm_subn_t *subn,
					  const osm_prtn_t *from)
{
	const cl_map_t *full = &from->full_guid_tbl, *limited = &from->part_guid_tbl;
	size_t n_full = cl_map_count(full), n_limited = cl_map_count(limited);
	bool has_all = n_full + n_limited == cl_qmap_count(&subn->port_guid_tbl) &&
		       !have_member_in_common(full, limited);

	return (struct uf_partition){
		.name = uf_text_clean(arena, uf_strndup(arena, from->name, sizeof(from->name))),
		.pkey = uf_sprintf(arena, "0x%04x", cl_ntoh16(ib_pkey_get_base(from->pkey))),
		.full = list_members(arena, full, has_all && n_full > n_limited),
		.limited = list_members(arena, limited, has_all && n_full <= n_limited),
	};
}

static int compare_partitions(const void *a, const void *b)
{
	return uf_text_compare(((const struct uf_partition *)a)->pkey,
			       ((const struct uf_partition *)b)->pkey);
}

int uf_lookup_manager(struct uf_query *query)
{
	struct uf_lookups *lookups = query->context;
	struct uf_arena *arena = &query->arena;
	struct uf_manager_report report = { query->fabric, .version = OSM_VERSION };
	struct osm_opensm *osm;
	int rc = uf_lookup_lock(query, UF_AT_REST, &osm);

	if (rc < 0)
		return rc;

	const cl_qmap_t *partitions = &osm->subn.prtn_pkey_tbl;
	uint64_t port_guid = cl_ntoh64(osm->subn.sm_port_guid);

	for (const cl_map_item_t *item = cl_qmap_head(partitions); item != cl_qmap_end(partitions);
	     item = cl_qmap_next(item))
		UF_APPEND(arena, &report.partitions,
			  copy_partition(arena, &osm->subn, (const osm_prtn_t *)item));
	uf_lookup_unlock(query);
	pthread_mutex_lock(&lookups->mutex);

	const char *options = uf_strdup(arena, lookups->options);
	struct uf_ib_manager manager = lookups->manager;

	pthread_mutex_unlock(&lookups->mutex);
	if (!options)
		return uf_no_memory(&query->err);
	report.port_guid = uf_strdup(arena, uf_guid_text(port_guid).text);
	report.status = uf_manager_status_of(arena, &manager);
	report.options = uf_options_list(arena, options);
	UF_SORT(report.partitions, compare_partitions);
	UF_EACH (partition, report.partitions) {
		uf_strings_make_set(&partition->full);
		uf_strings_make_set(&partition->limited);
	}
	uf_query_add(query, &uf_manager_report_schema, &report);
	return 0;
}
