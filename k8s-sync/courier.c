#include "k8s-sync/courier.h"

#include "common/base/text.h"
#include "common/model/alarm.h"
#include "k8s-sync/monitor/liaison.h"
#include "k8s-sync/noticeboard.h"
#include "k8s-sync/overview.h"

/* A round is linear in the cluster: about a millisecond for 5,000 hosts. */
#define REST_MS UF_SECOND
/* Leases lapse and silences end with no change in any cache. */
#define LONGEST_OVERVIEW_MS (2 * UF_SECOND)

static bool labels_differ(const struct uf_meta *before, const struct uf_meta *after)
{
	struct uf_meta a = { 0 }, b = { 0 };

	if (before)
		a.labels = before->labels;
	if (after)
		b.labels = after->labels;
	return !uf_equal(&uf_node_schema, &a, &b);
}

void uf_courier_notice(struct uf_courier *courier, const struct uf_kind *kind, const void *before,
		       const void *after)
{
	courier->overview_sent &= kind == &uf_node_kind;
	courier->secret_sent &= kind != &uf_secret_kind;
	courier->alarms_sent &= kind != &uf_alarm_kind;
	courier->groups_sent &= kind != &uf_device_group_kind;
	if (courier->selects_by_labels && (kind == &uf_host_kind || kind == &uf_switch_kind))
		courier->groups_sent &= !labels_differ(before, after);
}

static bool send_secret(struct uf_courier *courier)
{
	const struct uf_cache *cache = &courier->cluster->caches[UF_SECRETS];
	const struct uf_config_map *object = uf_cache_get(cache, cache->listing.only);
	struct uf_posted_secret secret = { .name = cache->listing.only, .exists = object };

	if (object)
		secret.data = object->data;
	return uf_noticeboard_post_secret(courier->board, secret) == 0;
}

static void add_labelled(struct uf_group_input *input, const struct uf_cache *cache,
			 enum uf_peer_kind kind)
{
	UF_MAP_EACH (each, &cache->objects) {
		struct uf_meta meta = { each->key,
					.labels = ((const struct uf_meta *)each->value)->labels };

		if (!meta.labels.n)
			continue;
		uf_adopt(&input->arena, &uf_node_schema, &meta);
		UF_APPEND(&input->arena, &input->labelled, { kind, meta.name, meta.labels });
	}
}

static bool send_groups(struct uf_courier *courier)
{
	const struct uf_cache *caches = courier->cluster->caches;
	struct uf_group_input input = { 0 };

	courier->selects_by_labels = false;
	UF_MAP_EACH (each, &caches[UF_DEVICE_GROUPS].objects) {
		const struct uf_device_group *stored = each->value;
		struct uf_device_group group = { { .name = each->key }, stored->spec };

		courier->selects_by_labels |= group.spec.selector.labels.n > 0;
		uf_adopt(&input.arena, &uf_device_group_schema, &group);
		UF_APPEND(&input.arena, &input.groups, group);
	}
	if (courier->selects_by_labels) {
		add_labelled(&input, &caches[UF_HOSTS], UF_PEER_HOST);
		add_labelled(&input, &caches[UF_SWITCHES], UF_PEER_SWITCH);
	}

	bool whole = !input.arena.failed;

	uf_liaison_set_groups(courier->liaison, &input);
	return whole;
}

static void count_alarm(struct uf_alarm_counts *counts, const char *device)
{
	if (device)
		UF_APPEND(&counts->arena, &counts->devices,
			  { uf_strdup(&counts->arena, device), 1 });
}

/* An alarm counts once for each device that it names. */
static bool send_alarms(struct uf_courier *courier)
{
	struct uf_alarm_counts counts = { 0 };

	UF_MAP_EACH (each, &courier->cluster->caches[UF_ALARMS].objects) {
		const struct uf_alarm_status *alarm = &((struct uf_alarm *)each->value)->status;

		if (alarm->state != UF_ALARM_ACTIVE)
			continue;
		count_alarm(&counts, alarm->at.device);
		if (!uf_same(alarm->peer.device, alarm->at.device))
			count_alarm(&counts, alarm->peer.device);
		UF_EACH (host, alarm->hosts)
			if (!uf_same(*host, alarm->at.device) &&
			    !uf_same(*host, alarm->peer.device))
				count_alarm(&counts, *host);
	}

	bool whole = !counts.arena.failed;

	uf_liaison_set_alarms(courier->liaison, &counts);
	return whole;
}

static bool send_overview(struct uf_courier *courier, bool leading, int64_t now_ms)
{
	struct uf_overview *overview =
		uf_overview_take(courier->cluster, courier->is_hook, leading, now_ms);

	if (!overview || !uf_noticeboard_post_overview(courier->board, overview))
		return false;
	courier->has_posted = true;
	courier->posted_ms = now_ms;
	return true;
}

int64_t uf_courier_run(struct uf_courier *courier, bool sighted, bool leading, int64_t now_ms)
{
	const struct uf_cache *caches = courier->cluster->caches;
	int64_t stale_ms =
		caches[UF_LEASES].current ? courier->posted_ms + LONGEST_OVERVIEW_MS : UF_NEVER;

	if (!sighted)
		uf_courier_close(courier);

	bool secret = courier->board && caches[UF_SECRETS].current && !courier->secret_sent;
	bool overview =
		courier->board && sighted && (!courier->overview_sent || now_ms >= stale_ms);
	bool briefs = courier->liaison && sighted;
	bool groups = briefs && caches[UF_DEVICE_GROUPS].current && !courier->groups_sent;
	bool alarms = briefs && caches[UF_ALARMS].current && !courier->alarms_sent;
	int64_t due_ms = MAX(courier->rested_ms, courier->cluster->writer.bulk_ms);

	if (!secret && !overview && !groups && !alarms)
		return courier->board && sighted ? stale_ms : UF_NEVER;
	if (now_ms < due_ms)
		return due_ms;
	if (secret)
		courier->secret_sent = send_secret(courier);
	if (overview)
		courier->overview_sent = send_overview(courier, leading, now_ms);
	if (groups)
		courier->groups_sent = send_groups(courier);
	if (alarms)
		courier->alarms_sent = send_alarms(courier);
	return courier->rested_ms = now_ms + REST_MS;
}

void uf_courier_close(struct uf_courier *courier)
{
	if (courier->has_posted)
		uf_noticeboard_retract(courier->board, courier->cluster->index);
	courier->has_posted = courier->overview_sent = false;
}
