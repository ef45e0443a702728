#include "opensm-plugin/lookups.h"

#include <stdlib.h>

#include "common/infiniband/manager.h"
#include "opensm-plugin/osm.h"
#include "opensm-plugin/tables.h"

const struct uf_office_route uf_lookup_routes[] = {
	{ "drain", uf_lookup_drain },
	{ "inventory", uf_lookup_inventory },
	{ "log", uf_lookup_log },
	{ "manager", uf_lookup_manager },
	{ "path", uf_lookup_path },
	{ "routes", uf_lookup_audit },
	{ 0 },
};

int uf_lookup_lock(struct uf_query *query, enum uf_lookup_need need, struct osm_opensm **osm)
{
	struct uf_lookups *lookups = query->context;

	*osm = lookups->osm;
	if (uf_tables_is_standby(*osm))
		return uf_fail(&query->err, -EAGAIN, "this OpenSM is not master");
	if (pthread_rwlock_tryrdlock(&(*osm)->lock.lock))
		return uf_fail(&query->err, -EBUSY, "OpenSM is busy with a sweep: try again");
	/* A sweep that begins after this changes nothing until it has the lock. */
	if (need == UF_ANY_TIME || (lookups->swept && !uf_tables_awaits_answers(*osm)))
		return 0;
	uf_lookup_unlock(query);
	return uf_fail(&query->err, -EBUSY, "OpenSM has not finished its sweep: try again");
}

void uf_lookup_unlock(struct uf_query *query)
{
	cl_plock_release(&((struct uf_lookups *)query->context)->osm->lock);
}

/* Returns NULL if memory ran out. */
static char *read_options(osm_subn_opt_t *options)
{
	char *text = NULL, *stripped = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	osm_subn_output_conf(out, options);

	bool whole = !ferror(out);

	if (!fclose(out) && whole && text)
		stripped = strndup(text, uf_options_strip(text));
	free(text);
	return stripped;
}

/* The sweeper frees options when it reads its config again, and takes no lock for that. So only it
 * can read them. */
void uf_lookups_note_sweep(struct uf_lookups *lookups, const struct uf_ib_manager *manager)
{
	char *options = manager ? read_options(&lookups->osm->subn.opt) : NULL, *old = NULL;

	pthread_mutex_lock(&lookups->mutex);
	if (manager)
		lookups->manager = *manager;
	if (options) {
		old = lookups->options;
		lookups->options = options;
	}
	pthread_mutex_unlock(&lookups->mutex);
	free(old);
	lookups->swept = manager != NULL;
}

void uf_lookups_clear(struct uf_lookups *lookups)
{
	free(lookups->options);
	lookups->options = NULL;
}
