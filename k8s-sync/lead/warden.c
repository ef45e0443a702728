#include "k8s-sync/lead/warden.h"

#include "common/alarms/claims.h"
#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/lead/term.h"

/* A source tells of one fault in several writes. */
enum { QUIET_MS = 300, LONGEST_WAIT_MS = 2000 };
enum { YIELD_MS = 50 };

static const struct {
	const struct uf_kind *kind;
	enum uf_cache_id cache;
} witnesses[UF_N_WITNESS_KINDS] = {
	[UF_WITNESS_HOST] = { &uf_host_kind, UF_HOSTS },
	[UF_WITNESS_SWITCH] = { &uf_switch_kind, UF_SWITCHES },
	[UF_WITNESS_FABRIC] = { &uf_fabric_kind, UF_FABRICS },
};

/* What the machines ask for */

static void on_alarm(void *context, const char *name)
{
	struct uf_leader *leader = context;

	uf_queue_add(&leader->warden.alarms, name, false);
}

static void on_host(void *context, const char *name)
{
	struct uf_leader *leader = context;
	struct record *record = uf_map_get(&leader->records, name);

	if (record)
		uf_record_judge(leader, record);
}

static const char *switch_endpoint_at(const struct uf_roster *roster, struct uf_end end)
{
	const struct uf_witness *witness = uf_roster_find(roster, UF_WITNESS_SWITCH, end.id);

	return witness && witness->object ? witness->device->meta.name : NULL;
}

static void on_event(void *context, const struct uf_event *event)
{
	const struct uf_leader *leader = context;
	const struct uf_roster *roster = &leader->warden.roster;
	const struct uf_cluster *cluster = leader->cluster;
	struct uf_event placed = *event;

	placed.switch_endpoint =
		switch_endpoint_at(roster, event->at) ?: switch_endpoint_at(roster, event->peer);
	placed.cluster = cluster->name;
	if (event->alarm)
		uf_log(UF_LOG_INFO, "alarm %s: %s", event->alarm,
		       uf_or(event->message, event->kind));
	if (cluster->journal)
		uf_journal_add(cluster->journal, &placed);
}

static void plan_alarm(void *context, const char *name, const void *object, struct uf_write *write)
{
	const struct uf_leader *leader = context;
	const struct uf_alarm *stored = object;
	struct uf_alarm_status status;
	enum uf_wish wish = uf_board_wish(&leader->warden.board, name, uf_wall_ms(), &status);

	if (wish == UF_WISH_GONE && stored) {
		uf_write_delete(write, &stored->meta);
	} else if (wish == UF_WISH_STATUS && !stored) {
		uf_write_create(write, &uf_alarm_kind, name);
	} else if (wish == UF_WISH_STATUS &&
		   !uf_equal(&uf_alarm_status_schema, &stored->status, &status)) {
		uf_write_merge_status(write, &stored->meta, &uf_alarm_status_schema, &status);
		write->paced = true;
	}
}

/* Following the caches */

void uf_warden_notice(struct uf_warden *warden, const struct uf_kind *kind, const void *before,
		      const void *after)
{
	if (kind == &uf_alarm_kind) {
		uf_board_notice(&warden->board, ((const struct uf_meta *)(after ?: before))->name);
		uf_settle_touch(&warden->settle, uf_monotonic_ms());
	}
	for (enum uf_witness_kind i = 0; i < UF_N_WITNESS_KINDS; i++) {
		if (kind != witnesses[i].kind)
			continue;
		uf_roster_notice(&warden->roster, i, before, after);
		uf_news_notice(&warden->news, i, before, after, uf_monotonic_ms());
		uf_settle_touch(&warden->settle, uf_monotonic_ms());
	}
}

void uf_warden_notice_follower(struct uf_leader *leader)
{
	bool was_lapsed = uf_cluster_get(leader->cluster, UF_ALARMS, UF_UNFOLLOWED_ALARM);

	uf_roster_set_unfollowed(
		&leader->warden.roster,
		uf_liveness_lapsed(&leader->liveness, UF_SWITCHES_NAME, "", was_lapsed));
	uf_settle_touch(&leader->warden.settle, uf_monotonic_ms());
}

void uf_warden_open(struct uf_leader *leader)
{
	struct uf_warden *warden = &leader->warden;
	struct uf_cluster *cluster = leader->cluster;

	*warden = (struct uf_warden){
		.board = { &warden->roster, &leader->settings.alarms,
			   &cluster->caches[UF_ALARMS].objects, on_alarm, on_host, on_event,
			   .context = leader, .due_ms = UF_NEVER },
		.news = { &warden->roster, on_event, .context = leader },
		.alarms = uf_cluster_queue(cluster, UF_ALARMS, plan_alarm, leader),
	};
	for (enum uf_witness_kind i = 0; i < UF_N_WITNESS_KINDS; i++)
		UF_MAP_EACH (each, &cluster->caches[witnesses[i].cache].objects)
			uf_roster_notice(&warden->roster, i, NULL, each->value);
	uf_warden_notice_follower(leader);
}

void uf_warden_close(struct uf_warden *warden)
{
	uf_queue_clear(&warden->alarms);
	uf_news_close(&warden->news);
	uf_board_close(&warden->board);
	uf_roster_close(&warden->roster);
}

bool uf_warden_is_broken(const struct uf_warden *warden)
{
	return warden->roster.failed || warden->board.failed || warden->alarms.overflowed;
}

/* Deciding */

static const char *last_complaint(const struct uf_host_verdict *verdict)
{
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

	return ready && uf_same(ready->reason, UF_ALARMED) ? ready->message : NULL;
}

const char *uf_warden_complaint(const struct uf_leader *leader, struct uf_arena *arena,
				const char *host, const struct uf_host_verdict *verdict)
{
	const char *alarm = uf_board_condemner(&leader->warden.board, host);

	if (leader->warden.board.open)
		return alarm ? uf_sprintf(arena, "the alarm %s is raised", alarm) : NULL;
	/* Until the alarms have been read, our predecessor's word stands. */
	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++)
		if (leader->settings.alarms.rules[rule].unhealthy)
			return last_complaint(verdict);
	return NULL;
}

static void decide(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_board *board = &leader->warden.board;
	bool was_open = board->open;

	uf_board_decide(board, (struct uf_moment){ now_ms, uf_wall_ms() });
	if (was_open || board->failed)
		return;
	UF_MAP_EACH (each, &leader->records)
		if (last_complaint(&((struct record *)each->value)->verdict))
			uf_record_judge(leader, each->value);
}

static int64_t next_due(const struct uf_warden *warden)
{
	int64_t due_ms = MIN(uf_settle_due(&warden->settle, QUIET_MS, LONGEST_WAIT_MS),
			     uf_news_due(&warden->news));

	if (!warden->alarms.cache->current)
		return due_ms;
	return warden->waited ? 0 : MIN(due_ms, warden->board.due_ms);
}

int64_t uf_warden_run(struct uf_leader *leader, int64_t now_ms)
{
	struct uf_warden *warden = &leader->warden;
	const struct uf_writer *writer = &leader->cluster->writer;

	if (now_ms < next_due(warden))
		return next_due(warden);
	if (writer->urgent || now_ms < writer->bulk_ms)
		return now_ms + YIELD_MS;
	warden->settle = (struct uf_settle){ 0 };
	uf_roster_update(&warden->roster, now_ms);
	if (warden->roster.failed)
		return UF_NEVER;
	uf_news_run(&warden->news, now_ms);
	if (warden->news.failed)
		uf_log(UF_LOG_WARNING, "an event may have been lost, for want of memory");
	warden->news.failed = false;
	uf_board_hear(&warden->board, now_ms);
	warden->waited = !warden->alarms.cache->current;
	if (!warden->waited && !warden->board.failed)
		decide(leader, now_ms);
	return next_due(warden);
}
