#include "k8s-sync/lead/liveness.h"

#include <stdio.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"

#define TIME_TO_APPEAR_MS (30 * UF_SECOND)

struct followed {
	bool lapsed;
	int64_t expiry_ms;
};

struct lease_name {
	char text[320];
};

static struct lease_name lease_name(const char *prefix, const char *name)
{
	struct lease_name result;

	snprintf(result.text, sizeof(result.text), "%s%s", prefix, name ?: "");
	return result;
}

/* A publisher that was killed cannot be replaced until its successor has itself watched the Lease
 * for its whole duration. A hook needs no such time, since it takes its heartbeat back at once. */
static int64_t time_to_succeed(const struct uf_lease *lease)
{
	bool contested = lease->spec.holder && uf_after(lease->meta.name, UF_FABRIC_LEASE_PREFIX);

	return contested ? uf_lease_duration_ms(lease) : 0;
}

/* A Lease that has gone keeps the expiry that it last had. */
static void assess(struct uf_liveness *liveness, const char *name, struct followed *followed,
		   int64_t now_ms)
{
	const struct uf_lease *lease = uf_cache_get(liveness->leases, name);
	int64_t grace_ms = lease ? time_to_succeed(lease) : 0;

	/* Until we have seen it renewed its own times are all that we have. Without them, each new
	 * leader would call long-dead sources current for a while. */
	if (lease && !uf_cache_saw_change(lease) &&
	    uf_lease_looks_lapsed(lease, uf_wall_ms() - grace_ms))
		followed->expiry_ms = 0;
	else if (lease && (!followed->lapsed || lease->spec.holder))
		followed->expiry_ms = uf_lease_expiry(liveness->leases, lease) + grace_ms;
	followed->lapsed = now_ms >= followed->expiry_ms;
	if (!followed->lapsed)
		liveness->due_ms = MIN(liveness->due_ms, followed->expiry_ms);
}

static void reassess(struct uf_liveness *liveness, struct uf_map_entry *entry, int64_t now_ms)
{
	struct followed *followed = entry->value;
	bool was_lapsed = followed->lapsed;

	assess(liveness, entry->key, followed, now_ms);
	if (followed->lapsed != was_lapsed)
		liveness->on_change(liveness->context, entry->key);
}

bool uf_liveness_lapsed(struct uf_liveness *liveness, const char *prefix, const char *name,
			bool was_lapsed)
{
	struct lease_name lease = lease_name(prefix, name);
	struct followed *followed = uf_map_get(&liveness->followed, lease.text);

	if (followed)
		return followed->lapsed;
	followed = uf_map_make(&liveness->followed, lease.text, sizeof(*followed));
	if (!followed)
		return was_lapsed;

	int64_t now_ms = uf_monotonic_ms();

	followed->expiry_ms = was_lapsed ? 0 : now_ms + TIME_TO_APPEAR_MS;
	assess(liveness, lease.text, followed, now_ms);
	return followed->lapsed;
}

void uf_liveness_forget(struct uf_liveness *liveness, const char *prefix, const char *name)
{
	free(uf_map_remove(&liveness->followed, lease_name(prefix, name).text));
}

void uf_liveness_notice(struct uf_liveness *liveness, const char *lease)
{
	struct uf_map_entry *entry = uf_map_find(&liveness->followed, lease);

	if (entry)
		reassess(liveness, entry, uf_monotonic_ms());
}

void uf_liveness_run(struct uf_liveness *liveness, int64_t now_ms)
{
	if (now_ms >= liveness->due_ms) {
		liveness->due_ms = UF_NEVER;
		UF_MAP_EACH (each, &liveness->followed)
			reassess(liveness, each, now_ms);
		liveness->due_ms = MAX(liveness->due_ms, now_ms + UF_SECOND);
	}
}

void uf_liveness_close(struct uf_liveness *liveness)
{
	uf_map_clear(&liveness->followed, free);
}
