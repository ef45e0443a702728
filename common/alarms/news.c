#include "common/alarms/news.h"

#include <stdlib.h>

#include "common/alarms/tips.h"
#include "common/alarms/wording.h"
#include "common/base/text.h"

#define QUIET_MS (2 * UF_SECOND)
#define LONGEST_WAIT_MS (10 * UF_SECOND)
/* Of one subject: so many events at once, and then one in each interval. */
enum { BURST = 6 };
#define PACE_MS UF_MINUTE
/* More than so many of a kind at once are told as one. */
enum { MOST_APART = 10 };

/* What is down follows what is up, so that adding a bool picks it. */
enum story {
	PUBLISHER,
	SWITCH_UP,
	SWITCH_DOWN,
	MOVE,
	LINK_UP,
	LINK_DOWN,
	HOST_UP,
	HOST_DOWN,
	N_STORIES
};

static const struct {
	const char *kind, *many;
	enum uf_severity severity;
} stories[N_STORIES] = {
	[PUBLISHER] = { UF_EVENT_PUBLISHER_CHANGED, "fabrics have a new publisher", UF_INFO },
	[SWITCH_UP] = { UF_EVENT_SWITCH_UP, "switches are up again", UF_INFO },
	[SWITCH_DOWN] = { UF_EVENT_SWITCH_DOWN, "switches are down", UF_CRITICAL },
	[MOVE] = { UF_EVENT_CABLE_MOVED, "cables were moved", UF_WARNING },
	[LINK_UP] = { UF_EVENT_LINK_UP, "links are up again", UF_INFO },
	[LINK_DOWN] = { UF_EVENT_LINK_DOWN, "links are down", UF_WARNING },
	[HOST_UP] = { UF_EVENT_HOST_HEALTHY, "hosts are healthy again", UF_INFO },
	[HOST_DOWN] = { UF_EVENT_HOST_UNHEALTHY, "hosts are unhealthy", UF_WARNING },
};

/* A cable, device or fabric that was in the news. */
struct subject {
	uint64_t state; /* As last told. */
	int64_t told_ms;
	int64_t rested_ms; /* When a whole burst is allowed again. */
};

/* The events of one kind. */
struct column {
	struct uf_events first; /* Up to MOST_APART. */
	size_t n;
	struct uf_strings hosts;
	enum uf_severity severity;
	const char *fabric;
};

struct edition {
	struct uf_news *news;
	struct uf_arena arena;
	struct uf_arena scratch; /* For one tip. */
	struct column columns[N_STORIES];
	int64_t now_ms;
};

/* What a tip comes to. */
struct item {
	enum story story; /* Of a pair, the one for up. */
	bool maintained;
	struct uf_event event;
	const char *subject;
	uint64_t state;		 /* Of a pair, whether it is down. */
	const char *messages[2]; /* By that. */
	bool excused;		 /* Coming up is no news, unless going down was. */
};

static void print(struct edition *e, const struct item *item, bool down, const char *remark)
{
	enum story story = item->story + down;
	struct column *column = &e->columns[story];
	struct uf_event event = item->event;

	event.kind = stories[story].kind;
	event.severity = item->maintained ? UF_INFO : stories[story].severity;
	column->severity = MAX(column->severity, event.severity);
	column->fabric = !column->n || uf_same(column->fabric, event.fabric) ? event.fabric : NULL;
	UF_EACH (host, event.hosts)
		uf_strings_add(&e->arena, &column->hosts, *host);
	if (column->n++ >= MOST_APART)
		return;
	event.message = uf_sprintf(&e->scratch, "%s%s%s", uf_or(item->messages[down], ""), remark,
				   item->maintained ? " (in maintenance)" : "");
	uf_adopt(&e->arena, &uf_event_schema, &event);
	UF_APPEND(&e->arena, &column->first, event);
}

static void remember(struct edition *e, const struct item *item, size_t events)
{
	struct uf_map *subjects = &e->news->subjects;
	struct subject *subject =
		uf_map_remove(subjects, item->subject) ?: calloc(1, sizeof(*subject));

	if (!subject || uf_map_put(subjects, item->subject, subject) < 0) {
		free(subject);
		e->news->failed = true;
		return;
	}
	*subject =
		(struct subject){ item->state, e->now_ms,
				  MAX(subject->rested_ms, e->now_ms) + (int64_t)events * PACE_MS };
}

static void report(struct edition *e, struct uf_tip *tip, const struct item *item)
{
	const struct subject *subject = uf_map_get(&e->news->subjects, item->subject);
	bool is_pair = item->story != PUBLISHER && item->story != MOVE;
	bool down = is_pair && item->state, was_held = tip->held_ms;
	bool returned = is_pair && !was_held && down == tip->was_down;
	bool bounced = returned && tip->changes > 1;
	bool repeats = subject && subject->state == item->state;

	tip->held_ms = 0;
	if (!item->subject || (!down && item->excused && !(subject && subject->state)))
		return;
	/* The other end of the cable may have told already, or not agree yet. */
	if (bounced ? subject && subject->told_ms == e->now_ms : returned || repeats)
		return;
	if (subject && e->now_ms < subject->rested_ms - (BURST - 1) * PACE_MS) {
		tip->held_ms = subject->rested_ms - (BURST - 1) * PACE_MS;
		return;
	}
	/* Its columns are printed down first, so a bounce that ends down is told as only that. */
	if (bounced && !down)
		print(e, item, true, "");
	print(e, item, down,
	      was_held && tip->changes > 1
		      ? uf_sprintf(&e->scratch, ", after %zu changes", tip->changes) ?: ""
		      : "");
	remember(e, item, 1 + bounced);
}

static const char *subject_of(struct edition *e, enum uf_topic topic, const struct uf_end *end)
{
	return uf_sprintf(&e->scratch, "%d %s\n%s", topic, uf_or(end->id, uf_or(end->device, "")),
			  uf_or(end->port, ""));
}

static struct item device_item(struct edition *e, enum uf_topic topic,
			       const struct uf_witness *device)
{
	struct uf_end at = uf_witness_end(device, NULL);

	return (struct item){ .maintained = device->plight.maintained,
			      .event.at = at,
			      .subject = subject_of(e, topic, &at) };
}

static void report_publisher(struct edition *e, struct uf_tip *tip, const struct uf_witness *fabric)
{
	const char *name = uf_publisher_name(&e->scratch, fabric->fabric);
	struct item item = device_item(e, tip->topic, fabric);

	item.story = PUBLISHER;
	item.event = (struct uf_event){ .fabric = fabric->key };
	item.state = uf_text_digest(uf_or(name, ""));
	item.messages[0] = uf_sprintf(&e->scratch, "Fabric %s is published by %s, and was by %s",
				      fabric->key, uf_or(name, "nothing"), tip->was);
	if (!uf_same(name, tip->was))
		report(e, tip, &item);
}

static void report_switch(struct edition *e, struct uf_tip *tip, const struct uf_witness *device)
{
	struct item item = device_item(e, UF_TOPIC_SWITCH, device);

	item.story = SWITCH_UP;
	item.state = device->plight.down;
	item.event.fabric = uf_witness_fabric(device);
	item.event.hosts = uf_switch_hosts(&e->scratch, device, false);
	item.messages[0] = uf_sprintf(&e->scratch, "Switch %s is up again", item.event.at.device);
	item.messages[1] = uf_dead_switch_text(&e->scratch, device);
	report(e, tip, &item);
}

static bool excuses(const struct edition *e, const struct uf_witness *device)
{
	/* The one link of a host says as much as the host. */
	return e->now_ms < device->excuse_ms &&
	       (device->kind == UF_WITNESS_SWITCH || device->ties.n > 1);
}

/* Whether the link went down as a part of something that has an event of its own. */
static bool is_part_of_more(struct edition *e, const struct uf_tip *tip, const struct uf_wire *wire)
{
	struct uf_witness *dead = uf_wire_dead_switch(wire), *host = wire->devices[0];

	/* It died between the start of our term and our first look. */
	if (dead && dead->found_down && !tip->was_down) {
		dead->found_down = false;
		report_switch(e, &(struct uf_tip){ .changes = 1 }, dead);
	}
	/* A switch that answers again has last said that its ports were up. */
	if (tip->kind == UF_WITNESS_SWITCH && uf_same(wire->fabric, UF_ETHERNET) &&
	    excuses(e, uf_roster_find(e->news->roster, tip->kind, tip->key)))
		return true;
	return dead || (host->plight.down && excuses(e, host) &&
			uf_tip_is_waiting(e->news, UF_TOPIC_HOST, host));
}

static void report_cable(struct edition *e, struct uf_tip *tip, const struct uf_witness *device)
{
	const struct uf_tie *tie = uf_tie_at(device, tip->port);

	if (!tie)
		return;

	struct uf_wire wire = uf_wire_of_tie(e->news->roster, tie);
	const char *text = uf_wire_text(&e->scratch, &wire);
	struct item item = {
		.maintained = uf_wire_is_maintained(e->news->roster, &wire),
		.event = { .fabric = wire.fabric, .at = wire.ends[0], .peer = wire.ends[1] },
		.subject = subject_of(e, tip->topic, &wire.ends[0]),
	};

	if (tie->nic)
		uf_strings_add(&e->scratch, &item.event.hosts, tie->near->key);
	if (tip->topic == UF_TOPIC_MOVE) {
		size_t own = wire.devices[0] != device;
		const char *far = uf_end_text(&e->scratch, &wire.ends[!own]);

		item.story = MOVE;
		item.state = uf_text_digest(text);
		item.messages[0] =
			uf_sprintf(&e->scratch, "The cable from %s leads to %s, and led to %s",
				   uf_end_text(&e->scratch, &wire.ends[own]), far, tip->was);
		if (!uf_same(far, tip->was))
			report(e, tip, &item);
	} else if (wire.state == UF_UP || (wire.state && !is_part_of_more(e, tip, &wire))) {
		item.story = LINK_UP;
		item.state = wire.state == UF_DOWN;
		item.excused = excuses(e, tie->near) || excuses(e, tie->far);
		item.messages[0] = uf_sprintf(&e->scratch, "The link from %s is up again", text);
		item.messages[1] = uf_sprintf(&e->scratch, "The link from %s is down", text);
		report(e, tip, &item);
	}
}

static void report_host(struct edition *e, struct uf_tip *tip, const struct uf_witness *host)
{
	const struct uf_condition *ready =
		uf_condition_find(host->host->verdict.conditions, UF_READY);
	struct item item = device_item(e, tip->topic, host);
	bool cut_off = false, has_own_fault = false;

	if (!ready)
		return;
	UF_EACH (tie, host->ties) {
		bool lost = tie->nic->state == UF_DOWN && uf_tie_computes(tie) == host->computes;

		cut_off |= lost && tie->far->plight.down;
		has_own_fault |= lost && !tie->far->plight.down;
		item.excused |= excuses(e, tie->far);
		item.maintained |= (lost && tie->far->plight.maintained) ||
				   uf_fabric_is_maintained(e->news->roster, tie->nic->fabric);
	}
	item.maintained |= uf_same(ready->reason, UF_IN_MAINTENANCE);
	item.story = HOST_UP;
	item.state = ready->status != UF_TRUE;
	uf_strings_add(&e->scratch, &item.event.hosts, host->key);
	item.messages[0] = uf_sprintf(&e->scratch, "Host %s is healthy again", host->key);
	item.messages[1] =
		item.state
			? uf_sprintf(&e->scratch, "Host %s is unhealthy: %s", host->key,
				     uf_or(ready->message, uf_or(ready->reason, "?")))
			: uf_sprintf(&e->scratch, "Host %s was unhealthy for a moment", host->key);
	if (!cut_off || has_own_fault)
		report(e, tip, &item);
}

static void follow_tip(struct edition *e, struct uf_tip *tip)
{
	const struct uf_witness *witness = uf_roster_find(e->news->roster, tip->kind, tip->key);

	if (!witness || (!witness->object && tip->topic != UF_TOPIC_SWITCH))
		return;
	if (tip->topic == UF_TOPIC_PUBLISHER)
		report_publisher(e, tip, witness);
	else if (tip->topic == UF_TOPIC_SWITCH)
		report_switch(e, tip, witness);
	else if (tip->topic == UF_TOPIC_HOST)
		report_host(e, tip, witness);
	else
		report_cable(e, tip, witness);
	e->arena.failed |= e->scratch.failed;
	uf_arena_free(&e->scratch);
}

static void send_column(struct edition *e, enum story story)
{
	struct column *column = &e->columns[story];
	struct uf_strings names = { 0 };

	UF_EACH (event, column->first) {
		if (column->n <= MOST_APART)
			e->news->on_event(e->news->context, event);
		uf_strings_add(&e->arena, &names,
			       story == PUBLISHER ? event->fabric
						  : uf_end_text(&e->arena, &event->at));
	}
	if (column->n <= MOST_APART)
		return;
	uf_strings_make_set(&column->hosts);
	column->hosts.n = MIN(column->hosts.n, UF_MOST_LISTED_HOSTS);

	struct uf_event event = {
		.kind = stories[story].kind,
		.severity = column->severity,
		.fabric = column->fabric,
		.hosts = column->hosts,
		.message = uf_sprintf(&e->arena, "%zu %s: %s", column->n, stories[story].many,
				      uf_some_names(&e->arena, names, column->n)),
	};

	if (event.message)
		e->news->on_event(e->news->context, &event);
}

static void publish(struct uf_news *news, int64_t now_ms)
{
	static const enum story order[N_STORIES] = { PUBLISHER, SWITCH_DOWN, LINK_DOWN, HOST_DOWN,
						     MOVE,	SWITCH_UP,   LINK_UP,	HOST_UP };
	struct edition e = { news, .now_ms = now_ms };

	news->settle = (struct uf_settle){ 0 };
	news->held_ms = 0;
	UF_MAP_EACH (each, &news->subjects) {
		if (((struct subject *)each->value)->rested_ms + PACE_MS > now_ms)
			break;
		free(uf_map_remove(&news->subjects, each->key));
	}
	for (enum uf_topic topic = 0; topic < UF_N_TOPICS; topic++)
		UF_MAP_EACH (each, &news->tips) {
			struct uf_tip *tip = each->value;

			if (tip->topic != topic)
				continue;
			if (now_ms >= tip->held_ms)
				follow_tip(&e, tip);
			if (now_ms >= tip->held_ms)
				free(uf_map_remove(&news->tips, each->key));
			else
				news->held_ms = MIN(news->held_ms ?: UF_NEVER, tip->held_ms);
		}
	for (size_t i = 0; i < N_STORIES && !e.arena.failed; i++)
		send_column(&e, order[i]);
	news->failed |= e.arena.failed;
	uf_arena_free(&e.arena);
}

/* Tips that are held back join those that are settling, lest they hurry them. */
int64_t uf_news_due(const struct uf_news *news)
{
	if (news->settle.pending)
		return uf_settle_due(&news->settle, QUIET_MS, LONGEST_WAIT_MS);
	return news->held_ms ?: UF_NEVER;
}

/* Only on Ethernet can a switch do without a SwitchEndpoint. */
static bool was_forgotten(const struct uf_witness *device)
{
	return !device->object &&
	       (!device->hearers || !uf_same(uf_witness_fabric(device), UF_ETHERNET));
}

void uf_news_run(struct uf_news *news, int64_t now_ms)
{
	for (const struct uf_witness *each = news->roster->due; each; each = each->next_due)
		if (each->kind == UF_WITNESS_SWITCH && each->turned && !was_forgotten(each))
			uf_tip_add(news,
				   (struct uf_tip){ UF_TOPIC_SWITCH, each->kind, each->key,
						    .was_down = !each->plight.down },
				   now_ms);
	if (now_ms >= uf_news_due(news))
		publish(news, now_ms);
}

void uf_news_close(struct uf_news *news)
{
	uf_map_clear(&news->tips, free);
	uf_map_clear(&news->subjects, free);
}
