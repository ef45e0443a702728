#include "common/alarms/tips.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/alarms/wording.h"
#include "common/base/text.h"
#include "common/derive/health.h"

struct tip_name {
	char text[2 * UF_TEXT_LIMIT + 32];
};

static struct tip_name name_of(const struct uf_tip *tip)
{
	struct tip_name name;

	snprintf(name.text, sizeof(name.text), "%d %d %.255s\n%.255s", tip->topic, tip->kind,
		 tip->key, uf_or(tip->port, ""));
	return name;
}

/* One allocation, since there may be one for every cable. */
static struct uf_tip *copy_tip(struct uf_tip tip)
{
	const char **texts[] = { &tip.key, &tip.port, &tip.was };
	size_t size = sizeof(tip);

	for (size_t i = 0; i < UF_COUNT(texts); i++)
		size += strlen(uf_or(*texts[i], "")) + 1;

	struct uf_tip *copy = malloc(size);

	if (!copy)
		return NULL;

	char *rest = (char *)(copy + 1);

	for (size_t i = 0; i < UF_COUNT(texts); i++) {
		const char *text = *texts[i];

		*texts[i] = text ? rest : NULL;
		rest = stpcpy(rest, uf_or(text, "")) + 1;
	}
	*copy = tip;
	return copy;
}

void uf_tip_add(struct uf_news *news, struct uf_tip tip, int64_t now_ms)
{
	struct tip_name name = name_of(&tip);
	struct uf_tip *waiting = uf_map_get(&news->tips, name.text);

	if (!waiting) {
		waiting = copy_tip(tip);
		if (!waiting || uf_map_put(&news->tips, name.text, waiting) < 0) {
			free(waiting);
			news->failed = true;
			return;
		}
	}
	waiting->changes++;
	if (!waiting->held_ms)
		uf_settle_touch(&news->settle, now_ms);
}

bool uf_tip_is_waiting(const struct uf_news *news, enum uf_topic topic,
		       const struct uf_witness *witness)
{
	struct uf_tip tip = { topic, witness->kind, .key = witness->key };

	return uf_map_find(&news->tips, name_of(&tip).text);
}

const char *uf_publisher_name(struct uf_arena *arena, const struct uf_fabric *fabric)
{
	const char *identity = fabric->status.publisher;

	return identity ? uf_strndup(arena, identity, strcspn(identity, "/")) : NULL;
}

struct comparison {
	struct uf_news *news;
	struct uf_arena scratch;
	enum uf_witness_kind kind;
	const char *key;
	int64_t now_ms;
};

/* A NIC or a port. */
struct socket {
	enum uf_link_state state;
	struct uf_end peer;
};

static void note(struct comparison *c, struct uf_tip tip)
{
	tip.kind = c->kind;
	tip.key = c->key;
	uf_tip_add(c->news, tip, c->now_ms);
}

static void compare_sockets(struct comparison *c, const char *name, struct socket was,
			    struct socket is)
{
	if (!was.peer.id || !is.peer.id)
		return;
	if (was.state && is.state && was.state != is.state)
		note(c, (struct uf_tip){ UF_TOPIC_LINK, .port = name,
					 .was_down = was.state == UF_DOWN });
	if (!uf_same(was.peer.id, is.peer.id) ||
	    (was.peer.port && is.peer.port && !uf_same(was.peer.port, is.peer.port)))
		note(c, (struct uf_tip){ UF_TOPIC_MOVE, .port = name,
					 .was = uf_end_text(&c->scratch, &was.peer) });
}

static struct socket nic_socket(const struct uf_nic *nic)
{
	const struct uf_neighbor *far = &nic->neighbor;

	return (struct socket){ nic->state, { far->hostname, far->switch_id, far->port } };
}

static void compare_nics(struct comparison *c, const struct uf_host *before, struct uf_nics nics)
{
	UF_EACH (nic, nics) {
		const struct uf_nic *was = uf_nic_find(&before->facts, nic->fabric, nic->name);

		if (was)
			compare_sockets(c, nic->name, nic_socket(was), nic_socket(nic));
	}
}

/* A maintenance has events of its own. */
static bool is_of_health(const struct uf_condition *ready)
{
	return ready && !uf_same(ready->reason, UF_DISCOVERING) &&
	       !uf_same(ready->reason, UF_IN_MAINTENANCE);
}

static void compare_hosts(struct comparison *c, const struct uf_host *before,
			  const struct uf_host *after)
{
	const struct uf_condition *was = uf_condition_find(before->verdict.conditions, UF_READY);
	const struct uf_condition *is = uf_condition_find(after->verdict.conditions, UF_READY);

	compare_nics(c, before, after->facts.compute);
	compare_nics(c, before, after->facts.storage);
	if (is_of_health(was) && is_of_health(is) && was->status != is->status)
		note(c, (struct uf_tip){ UF_TOPIC_HOST, .was_down = was->status != UF_TRUE });
}

/* Hosts tell where their own cables lead. */
static struct socket port_socket(const struct uf_port *port)
{
	const struct uf_peer *far = &port->peer;

	if (far->kind != UF_PEER_SWITCH)
		return (struct socket){ port->state, { .id = far->id ? "" : NULL } };
	return (struct socket){ port->state, { far->sys_name, far->id, far->port_id } };
}

static void compare_switches(struct comparison *c, const struct uf_switch *before,
			     const struct uf_switch *after)
{
	struct uf_ports old = before->status.ports, new = after->status.ports;
	bool is_ethernet = uf_is_gnmi_switch(after);

	if (!uf_same(before->status.switch_id, after->status.switch_id))
		return;
	/* Both are in natural order. */
	for (size_t o = 0, n = 0; o < old.n && n < new.n;) {
		const struct uf_port *was = &old.items[o], *is = &new.items[n];
		int order = uf_text_compare_natural(was->name, is->name);

		if (!order && was->peer.kind == is->peer.kind &&
		    (is_ethernet || is->peer.kind == UF_PEER_SWITCH))
			compare_sockets(c, is->name, port_socket(was), port_socket(is));
		o += order <= 0;
		n += order >= 0;
	}
}

static void compare_fabrics(struct comparison *c, const struct uf_fabric *before,
			    const struct uf_fabric *after)
{
	const char *was = uf_publisher_name(&c->scratch, before);
	const char *is = uf_publisher_name(&c->scratch, after);

	if (was && is && !uf_same(was, is))
		note(c, (struct uf_tip){ UF_TOPIC_PUBLISHER, .was = was });
}

void uf_news_notice(struct uf_news *news, enum uf_witness_kind kind, const void *before,
		    const void *after, int64_t now_ms)
{
	if (!before || !after)
		return;

	struct comparison c = { news, .kind = kind, .key = uf_witness_key(kind, after),
				.now_ms = now_ms };

	if (kind == UF_WITNESS_HOST)
		compare_hosts(&c, before, after);
	else if (kind == UF_WITNESS_SWITCH)
		compare_switches(&c, before, after);
	else
		compare_fabrics(&c, before, after);
	news->failed |= c.scratch.failed;
	uf_arena_free(&c.scratch);
}
