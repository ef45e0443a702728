#include "tests/unit/alarms/rig.h"

#include "common/base/text.h"
#include "common/config/keys.h"

static const struct uf_schema *const schemas[] = { &uf_host_schema, &uf_switch_schema,
						   &uf_fabric_schema };

/* Each object has memory of its own, so that one that is used after its end is noticed. */
struct kept {
	struct uf_arena arena;
	uint64_t object[];
};

static void *keep(const struct uf_schema *schema, const void *object)
{
	struct kept *kept = calloc(1, sizeof(*kept) + schema->size);

	require(kept);
	memcpy(kept->object, object, schema->size);
	uf_adopt(&kept->arena, schema, kept->object);
	return kept->object;
}

static void drop(void *object)
{
	if (!object)
		return;

	struct kept *kept = (struct kept *)((char *)object - offsetof(struct kept, object));

	uf_arena_free(&kept->arena);
	free(kept);
}

static void on_alarm(void *context, const char *name)
{
	shortage_spare(true);
	uf_map_put(&((struct rig *)context)->asked, name, NULL);
	shortage_spare(false);
}

static void on_host(void *context UF_UNUSED, const char *name)
{
	assert_int_equal(*name, 'h');
}

static void on_event(void *context, const struct uf_event *event)
{
	struct rig *rig = context;
	struct uf_event copy = *event;

	shortage_spare(true);
	uf_adopt(&rig->arena, &uf_event_schema, &copy);
	UF_APPEND(&rig->arena, &rig->events, copy);
	shortage_spare(false);
}

static void close_machines(struct rig *rig)
{
	uf_news_close(&rig->news);
	uf_board_close(&rig->board);
	uf_roster_close(&rig->roster);
	uf_map_clear(&rig->asked, NULL);
}

void rig_restart(struct rig *rig)
{
	close_machines(rig);
	rig->roster = (struct uf_roster){ 0 };
	rig->board = (struct uf_board){ &rig->roster, &rig->config, &rig->stored,  on_alarm,
					on_host,      on_event,	    .context = rig };
	rig->news = (struct uf_news){ &rig->roster, on_event, .context = rig };
	for (enum uf_witness_kind kind = 0; kind < UF_N_WITNESS_KINDS; kind++)
		UF_MAP_EACH (each, &rig->objects[kind])
			uf_roster_notice(&rig->roster, kind, NULL, each->value);
}

struct rig *rig_new(enum medium medium, size_t n_hosts)
{
	struct rig *rig = malloc(sizeof(*rig));

	require(rig);
	*rig = (struct rig){ medium,
			     n_hosts,
			     n_hosts / 2,
			     .publisher = "plugin@sm-1/12-ab",
			     .config = uf_default_draft.config.derive.alarms,
			     .at = { UF_HOUR, 1700000000 * UF_SECOND } };
	rig->hosts = UF_NEW(&rig->arena, struct box, n_hosts);
	rig->leaves = UF_NEW(&rig->arena, struct box, rig->n_leaves + RIG_SPINES);
	rig->spines = rig->leaves + rig->n_leaves;
	rig_restart(rig);
	rig_pass(rig, 0);
	return rig;
}

void rig_free(struct rig *rig)
{
	close_machines(rig);
	for (size_t kind = 0; kind < UF_N_WITNESS_KINDS; kind++)
		uf_map_clear(&rig->objects[kind], drop);
	uf_map_clear(&rig->stored, drop);
	uf_arena_free(&rig->arena);
	free(rig);
}

static void publish(struct rig *rig, enum uf_witness_kind kind, const struct box *box,
		    const void *object)
{
	const char *name = ((const struct uf_meta *)object)->name;
	void *before = uf_map_get(&rig->objects[kind], name);

	if (box->unheard ? !before : before && uf_equal(schemas[kind], before, object))
		return;

	void *after = box->unheard ? NULL : keep(schemas[kind], object);

	if (after)
		uf_map_put(&rig->objects[kind], name, after);
	else
		uf_map_remove(&rig->objects[kind], name);
	shortage_spare(false);
	uf_roster_notice(&rig->roster, kind, before, after);
	uf_news_notice(&rig->news, kind, before, after, rig->at.now_ms);
	shortage_spare(true);
	drop(before);
}

/* What a source can no longer see stays as it was. */
static void publish_all(struct rig *rig)
{
	bool infiniband = rig->medium == INFINIBAND;
	bool blind = infiniband && (rig->fabric.silent || rig->held);
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < rig->n_hosts; i++) {
		struct uf_host host = hall_host(&arena, rig, i);
		const struct uf_host *was =
			uf_map_get(&rig->objects[UF_WITNESS_HOST], host.meta.name);

		if (was && (infiniband ? blind : rig->hosts[i].silent || rig->hosts[i].dead)) {
			host.facts = was->facts;
			host.verdict.conditions.items[0] = was->verdict.conditions.items[0];
		}
		publish(rig, UF_WITNESS_HOST, &rig->hosts[i], &host);
	}
	for (size_t i = 0; rig->medium != LLDP_ONLY && i < rig->n_leaves + RIG_SPINES; i++) {
		struct uf_switch device = hall_switch(&arena, rig, i);
		const struct uf_switch *was =
			uf_map_get(&rig->objects[UF_WITNESS_SWITCH], device.meta.name);

		if (was && blind)
			device.status = was->status;
		else if (was && !infiniband && (rig->leaves[i].silent || rig->leaves[i].dead))
			device.status.ports = was->status.ports;
		publish(rig, UF_WITNESS_SWITCH, &rig->leaves[i], &device);
	}
	if (infiniband) {
		struct uf_fabric fabric = hall_fabric(&arena, rig);

		publish(rig, UF_WITNESS_FABRIC, &rig->fabric, &fabric);
	}
	uf_arena_free(&arena);
}

static void notice_stored(struct rig *rig, const char *name)
{
	shortage_spare(false);
	uf_board_notice(&rig->board, name);
	shortage_spare(true);
}

void rig_store(struct rig *rig, struct uf_alarm alarm)
{
	void *before = uf_map_get(&rig->stored, alarm.meta.name);

	uf_map_put(&rig->stored, alarm.meta.name, keep(&uf_alarm_schema, &alarm));
	notice_stored(rig, alarm.meta.name);
	drop(before);
}

void rig_delete(struct rig *rig, const char *name)
{
	void *before = uf_map_remove(&rig->stored, name);

	notice_stored(rig, name);
	drop(before);
}

/* As the leader's planner. Returns whether it wrote. */
static bool write_alarm(struct rig *rig, const char *name)
{
	const struct uf_alarm *stored = uf_map_get(&rig->stored, name);
	struct uf_alarm_status status;
	enum uf_wish wish = uf_board_wish(&rig->board, name, rig->at.wall_ms, &status);

	if (wish == UF_WISH_GONE && stored)
		rig_delete(rig, name);
	else if (wish == UF_WISH_STATUS && !stored)
		rig_store(rig, (struct uf_alarm){ .meta.name = name });
	else if (wish == UF_WISH_STATUS &&
		 !uf_equal(&uf_alarm_status_schema, &stored->status, &status))
		rig_store(rig, (struct uf_alarm){ stored->meta, stored->spec, status });
	else
		return false;
	return true;
}

/* Returns whether to run again at once. */
static bool run(struct rig *rig)
{
	size_t writes = rig->writes;

	shortage_spare(false);
	if (!rig->roster.failed)
		uf_roster_update(&rig->roster, rig->at.now_ms);
	if (!rig->roster.failed) {
		uf_news_run(&rig->news, rig->at.now_ms);
		uf_board_hear(&rig->board, rig->at.now_ms);
	}
	if (!rig->roster.failed && !rig->board.failed)
		uf_board_decide(&rig->board, rig->at);
	shortage_spare(true);
	if (rig->roster.failed || rig->board.failed) {
		shortage_end();
		rig_restart(rig);
		return true;
	}
	for (const struct uf_witness *each = rig->roster.due; each; each = each->next_due)
		rig->heard++;
	UF_MAP_EACH (each, &rig->asked)
		while (write_alarm(rig, each->key))
			rig->writes++;
	uf_map_clear(&rig->asked, NULL);
	return rig->writes != writes;
}

void rig_pass(struct rig *rig, int64_t ms)
{
	int64_t end_ms = rig->at.now_ms + ms;

	shortage_spare(true);
	publish_all(rig);
	for (;;) {
		while (run(rig))
			continue;
		if (rig->at.now_ms == end_ms)
			return;

		int64_t step_ms = MIN(end_ms, MIN(rig->board.due_ms, uf_news_due(&rig->news))) -
				  rig->at.now_ms;

		require(step_ms > 0);
		rig->at.now_ms += step_ms;
		rig->at.wall_ms += step_ms;
	}
}

const char *rig_join(struct rig *rig, struct uf_strings strings)
{
	return uf_strings_join(&rig->arena, strings, " ");
}

const char *rig_alarms(struct rig *rig)
{
	struct uf_strings names = { 0 };

	UF_MAP_EACH (each, &rig->stored) {
		const struct uf_alarm *alarm = each->value;
		const char *dash = strrchr(each->key, '-');
		bool has_digits = dash && strspn(dash + 1, "0123456789abcdef") == 8;

		if (alarm->status.state == UF_ALARM_ACTIVE)
			uf_strings_add(
				&rig->arena, &names,
				uf_strndup(&rig->arena, each->key,
					   has_digits ? (size_t)(dash - each->key) : SIZE_MAX));
	}
	uf_strings_make_set(&names);
	return rig_join(rig, names);
}

const struct uf_alarm *rig_alarm(struct rig *rig, const char *start)
{
	const struct uf_alarm *found = NULL;

	UF_MAP_EACH (each, &rig->stored)
		if (uf_after(each->key, start)) {
			assert_null(found);
			found = each->value;
		}
	require(found);
	return found;
}

void rig_silence(struct rig *rig, const char *start, int64_t ms)
{
	struct uf_alarm alarm = *rig_alarm(rig, start);

	alarm.spec.silenced_until_ms = rig->at.wall_ms + ms;
	rig_store(rig, alarm);
}

const char *rig_events(struct rig *rig)
{
	struct uf_strings kinds = { 0 };

	UF_EACH (event, rig->events)
		uf_strings_add(&rig->arena, &kinds, event->kind);
	rig->events.n = 0;
	return rig_join(rig, kinds);
}

void rig_symptom(struct rig *rig, struct box *source, const char *rule, const char *at)
{
	struct uf_strings words = uf_strings_split(&rig->arena, at, " ");
	const char *id = *at == 'h' ? NULL : uf_sprintf(&rig->arena, "id-%s", words.items[0]);

	UF_APPEND(&rig->arena, &source->symptoms,
		  { rule, { words.items[0], id, words.items[1] }, .message = "too many" });
}
