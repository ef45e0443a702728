#include "k8s-sync/standings.h"

#include "common/base/text.h"

/* Makes the entry 'name' agree with 'object', which may be NULL. Returns false if memory ran out.
 */
typedef bool updater(struct uf_standings *standings, const char *name, const void *object);

void uf_standings_notice(struct uf_standings *standings, const struct uf_kind *kind,
			 const char *name)
{
	struct uf_map *changed = kind == &uf_host_kind	  ? &standings->changed_hosts
				 : kind == &uf_group_kind ? &standings->changed_groups
							  : NULL;

	if (changed && standings->following)
		standings->following = uf_map_put(changed, name, NULL) == 0;
}

static void count(struct uf_standings *standings, const struct uf_host_standing *host, int change)
{
	if (!host)
		return;
	*(host->healthy ? &standings->n_healthy : &standings->n_unhealthy) += change;
	standings->n_stale += host->stale ? change : 0;
}

static struct uf_host_standing *new_host(const struct uf_host_verdict *verdict,
					 const struct uf_condition *ready)
{
	const char *group = uf_or(verdict->group, ""), *reason = uf_or(ready->reason, "");
	size_t group_size = strlen(group) + 1, reason_size = strlen(reason) + 1;
	struct uf_host_standing *host = malloc(sizeof(*host) + group_size + reason_size);

	if (!host)
		return NULL;
	host->healthy = ready->status == UF_TRUE;
	host->stale = uf_condition_holds(verdict->conditions, UF_STALE);
	host->group = memcpy(host->text, group, group_size);
	host->reason = memcpy(host->text + group_size, reason, reason_size);
	return host;
}

static bool update_host(struct uf_standings *standings, const char *name, const void *object)
{
	const struct uf_host *host = object;
	const struct uf_condition *ready =
		host ? uf_condition_find(host->verdict.conditions, UF_READY) : NULL;
	struct uf_host_standing *was = uf_map_get(&standings->hosts, name);
	struct uf_host_standing *is = ready ? new_host(&host->verdict, ready) : NULL;

	if (!ready) {
		uf_map_remove(&standings->hosts, name);
	} else if (!is || uf_map_put(&standings->hosts, name, is) < 0) {
		free(is);
		return false;
	}
	count(standings, was, -1);
	count(standings, is, 1);
	free(was);
	return true;
}

static bool update_group(struct uf_standings *standings, const char *name, const void *object)
{
	const struct uf_group *group = object;

	if (!group) {
		free(uf_map_remove(&standings->groups, name));
		return true;
	}

	struct uf_group_standing *is = uf_map_make(&standings->groups, name, sizeof(*is));

	if (is)
		*is = (struct uf_group_standing){ group->status.total_nodes,
						  group->status.healthy_nodes };
	return is;
}

static bool update_each(struct uf_standings *standings, updater *update,
			const struct uf_cache *cache, const struct uf_map *names)
{
	UF_MAP_EACH (each, names)
		if (!update(standings, each->key, uf_cache_get(cache, each->key)))
			return false;
	return true;
}

static bool update_kind(struct uf_standings *standings, updater *update,
			const struct uf_cache *cache, const struct uf_map *held,
			struct uf_map *changed)
{
	bool whole = standings->following
			     ? update_each(standings, update, cache, changed)
			     : update_each(standings, update, cache, held) &&
				       update_each(standings, update, cache, &cache->objects);

	uf_map_clear(changed, NULL);
	return whole;
}

bool uf_standings_update(struct uf_standings *standings, const struct uf_cluster *cluster)
{
	standings->following = update_kind(standings, update_host, &cluster->caches[UF_HOSTS],
					   &standings->hosts, &standings->changed_hosts) &&
			       update_kind(standings, update_group, &cluster->caches[UF_GROUPS],
					   &standings->groups, &standings->changed_groups);
	standings->known |= standings->following;
	return standings->following;
}

void uf_standings_clear(struct uf_standings *standings)
{
	uf_map_clear(&standings->hosts, free);
	uf_map_clear(&standings->groups, free);
	uf_map_clear(&standings->changed_hosts, NULL);
	uf_map_clear(&standings->changed_groups, NULL);
	*standings = (struct uf_standings){ 0 };
}
