#include "k8s-sync/courier.h"

#include "common/base/text.h"
#include "common/model/alarm.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/monitor/liaison.h"
#include "k8s-sync/noticeboard.h"
#include "k8s-sync/overview.h"

/* Groups and alarms are sent whole, so a burst of changes is taken in a few rounds. */
#define REST_MS UF_SECOND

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
	uf_standings_notice(&courier->standings, kind,
			    ((const struct uf_meta *)(after ?: before))->name);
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
	const struct uf_cluster *cluster = courier->cluster;
	struct uf_standings *standings = &courier->standings;

	if (!uf_noticeboard_update_standings(courier->board, standings, leading ? cluster : NULL))
		return false;

	struct uf_overview *overview =
		uf_overview_take(cluster, courier->is_hook, leading ? standings : NULL, now_ms);

	if (!overview)
		return false;
	courier->expires_ms = overview->expires_ms;
	if (!uf_noticeboard_post_overview(courier->board, overview))
		return false;
	courier->has_posted = true;
	courier->posted_leading = leading;
	courier->posted_alarms = cluster->caches[UF_ALARMS].current;
	return true;
}

int64_t uf_courier_run(struct uf_courier *courier, bool sighted, bool leading, int64_t now_ms)
{
	const struct uf_cache *caches = courier->cluster->caches;

	if (!sighted)
		uf_courier_close(courier);
	courier->overview_sent &= now_ms < courier->expires_ms &&
				  leading == courier->posted_leading &&
				  caches[UF_ALARMS].current == courier->posted_alarms;

	bool secret = courier->board && caches[UF_SECRETS].current && !courier->secret_sent;
	bool overview = courier->board && sighted && !courier->overview_sent;
	bool briefs = courier->liaison && sighted;
	bool groups = briefs && caches[UF_DEVICE_GROUPS].current && !courier->groups_sent;
	bool alarms = briefs && caches[UF_ALARMS].current && !courier->alarms_sent;
	int64_t due_ms = MAX(courier->rested_ms, courier->cluster->writer.bulk_ms);
	bool whole = true;

	if (secret || overview || groups || alarms) {
		if (now_ms < due_ms)
			return due_ms;
		courier->rested_ms = uf_next_beat(now_ms, REST_MS);
	}
	if (secret)
		whole &= courier->secret_sent = send_secret(courier);
	if (overview)
		whole &= courier->overview_sent = send_overview(courier, leading, now_ms);
	if (groups)
		whole &= courier->groups_sent = send_groups(courier);
	if (alarms)
		whole &= courier->alarms_sent = send_alarms(courier);
	if (!whole)
		return courier->rested_ms;
	return courier->overview_sent ? courier->expires_ms : UF_NEVER;
}

void uf_courier_close(struct uf_courier *courier)
{
	if (courier->has_posted)
		uf_noticeboard_retract(courier->board, courier->cluster->index);
	uf_standings_clear(&courier->standings);
	courier->has_posted = courier->overview_sent = false;
}
