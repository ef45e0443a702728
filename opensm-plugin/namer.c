#include "opensm-plugin/namer.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/actions/renames.h"
#include "common/base/text.h"
#include "k8s-sync/events/journal.h"

#define LONGEST_RETRY_MS UF_MINUTE

enum { MOST_AT_ONCE = 64 };

struct asked {
	uint64_t guid;
	uint64_t stamp;		/* Of all that would make us ask again. */
	bool under_way, missed; /* The second until the next retry. */
	bool stale, reread;	/* OpenSM has another description, and should read it again. */
	char uid[64], name[UF_NAME_SIZE];
};

struct round {
	struct uf_namer *namer;
	const struct uf_scene *scene;
	struct uf_map standing, absent; /* Both by ID. The subnet lacks those of the second. */
	struct uf_arena arena;
	struct orders UF_LIST(struct uf_order) orders;
};

static bool answer(const struct uf_scene *scene, const char *uid, const char *name,
		   enum uf_action_phase phase, const char *reason, const char *message)
{
	return uf_desk_answer_action(
		       scene->desk, uid,
		       &(struct uf_action_status){ phase, reason, message, .name = name }) == 0;
}

static void decide(struct round *round, const struct uf_action *action, enum uf_action_phase phase,
		   const char *reason, const char *message)
{
	round->arena.failed |=
		!answer(round->scene, action->meta.uid, action->spec.name, phase, reason, message);
	free(uf_map_remove(&round->namer->switches,
			   uf_map_get(&round->standing, action->spec.device) == action
				   ? action->spec.device
				   : NULL));
}

static void ask(struct round *round, const struct uf_action *action, const struct uf_ib_node *node)
{
	const struct uf_scene *scene = round->scene;
	struct asked *asked =
		uf_map_make(&round->namer->switches, action->spec.device, sizeof(*asked));
	uint64_t stamp = uf_text_digest(uf_or(action->meta.uid, "")) +
			 3 * uf_text_digest(action->spec.name) + uf_text_digest(node->description) +
			 scene->subnet->began_ms;

	round->arena.failed |= !asked;
	if (!asked || asked->stamp == stamp)
		return;
	if (round->orders.n == MOST_AT_ONCE) {
		round->namer->outdated = true;
		return;
	}

	struct uf_order *order = UF_PUSH(&round->arena, &round->orders);

	if (!order)
		return;
	*order = (struct uf_order){ UF_ORDER_NAME, node->lid, .is_switch = true, .guid = node->guid,
				    .m_key = scene->m_key };
	*asked = (struct asked){ node->guid, stamp, .under_way = true,
				 .stale = !uf_same(node->description, action->spec.name) };
	snprintf(order->name, sizeof(order->name), "%s", action->spec.name);
	snprintf(asked->name, sizeof(asked->name), "%s", action->spec.name);
	snprintf(asked->uid, sizeof(asked->uid), "%s", uf_or(action->meta.uid, ""));
}

static void visit_nodes(struct round *round)
{
	const struct uf_subnet *subnet = round->scene->subnet;

	for (size_t i = 0; i < subnet->n_nodes && uf_map_count(&round->absent); i++) {
		const struct uf_ib_node *node = &subnet->nodes[i];
		const struct uf_action *action =
			uf_map_remove(&round->absent, uf_guid_text(node->guid).text);

		if (!action)
			continue;
		if (node->kind != UF_IB_SWITCH)
			decide(round, action, UF_ACTION_FAILED, UF_ACTION_UNSUPPORTED,
			       "Only a switch can be renamed.");
		else if (!round->scene->config->infiniband.actions.rename)
			decide(round, action, UF_ACTION_SUCCEEDED, UF_ACTION_NOT_WRITTEN,
			       "infiniband.actions.rename is off in the plugin's config.");
		else
			ask(round, action, node);
	}
	UF_MAP_EACH (each, &round->absent)
		decide(round, each->value, UF_ACTION_SUCCEEDED, UF_ACTION_UNREACHABLE,
		       "The switch is not in the subnet.");
}

static void plan(struct round *round)
{
	const struct uf_actions actions = round->scene->orders.actions;

	UF_EACH (action, actions)
		round->arena.failed |= uf_renames_add(&round->standing, action) < 0 ||
				       uf_renames_add(&round->absent, action) < 0;
	if (round->arena.failed)
		return;
	UF_EACH (action, actions)
		if (action->spec.type == UF_RENAME &&
		    uf_map_get(&round->standing, action->spec.device) != action)
			decide(round, action, UF_ACTION_FAILED, "Superseded",
			       "A newer FabricAction renames this switch.");
	UF_MAP_EACH (each, &round->namer->switches)
		if (!uf_map_find(&round->standing, each->key))
			free(uf_map_remove(&round->namer->switches, each->key));
	visit_nodes(round);
}

static void miss(struct uf_namer *namer, struct asked *asked)
{
	asked->missed = namer->missed = true;
}

/* 'failure' is NULL if the child ended well. */
static void end_round(struct uf_namer *namer, const struct uf_scene *scene,
		      const struct uf_error *failure)
{
	if (failure)
		uf_log_news(&namer->logged, UF_LOG_WARNING, "switches cannot be renamed: %s",
			    failure->text);
	UF_MAP_EACH (each, &namer->switches) {
		struct asked *asked = each->value;

		if (!asked->under_way)
			continue;
		asked->under_way = false;
		miss(namer, asked);
		if (failure)
			answer(scene, asked->uid, asked->name, UF_ACTION_SUCCEEDED,
			       UF_ACTION_NOT_WRITTEN, failure->text);
	}
	if (!namer->missed)
		namer->retry = (struct uf_backoff){ 0 };
	else if (namer->retry.due_ms <= scene->now_ms)
		uf_backoff_fail(&namer->retry, LONGEST_RETRY_MS, scene->now_ms);
}

static void begin_round(struct uf_namer *namer, const struct uf_scene *scene)
{
	struct round round = { namer, .scene = scene };
	struct uf_error err;

	namer->outdated = false;
	plan(&round);
	namer->missed |= round.arena.failed;
	if (!round.orders.n)
		end_round(namer, scene, NULL);
	else if (uf_runner_start(&namer->runner, scene->port_guid, round.orders.items,
				 round.orders.n, &err) < 0)
		end_round(namer, scene, &err);
	uf_map_clear(&round.standing, NULL);
	uf_map_clear(&round.absent, NULL);
	uf_arena_free(&round.arena);
}

static void announce(const struct uf_scene *scene, const char *id, const char *name)
{
	char message[UF_TEXT_LIMIT];

	snprintf(message, sizeof(message), "The description of switch %s was set to %s.", id, name);
	uf_journal_add(scene->journal,
		       &(struct uf_event){ .kind = UF_EVENT_SWITCH_RENAMED,
					   .severity = UF_INFO,
					   .fabric = scene->config->infiniband.fabric,
					   .at = { name, .id = id },
					   .message = message });
}

/* Whatever the switch said, the name holds. */
static void take(struct uf_namer *namer, const struct uf_scene *scene,
		 const struct uf_receipt *receipt)
{
	struct uf_guid_text id = uf_guid_text(receipt->guid);
	struct asked *asked = uf_map_get(&namer->switches, id.text);

	if (!asked)
		return;
	asked->under_way = false;
	asked->reread = asked->stale && uf_same(receipt->reason, UF_ACTION_WRITTEN);
	if (receipt->changed)
		announce(scene, id.text, asked->name);
	if (!answer(scene, asked->uid, asked->name, UF_ACTION_SUCCEEDED, receipt->reason,
		    receipt->message) ||
	    uf_same(receipt->reason, UF_ACTION_UNREACHABLE))
		miss(namer, asked);
}

static void collect(struct uf_namer *namer, const struct uf_scene *scene)
{
	struct uf_receipt receipt;
	struct uf_error err;
	int rc;

	while ((rc = uf_runner_take(&namer->runner, &receipt, &err)) > 0)
		take(namer, scene, &receipt);
	if (rc != -EAGAIN)
		end_round(namer, scene, rc < 0 ? &err : NULL);
}

static void retry(struct uf_namer *namer)
{
	UF_MAP_EACH (each, &namer->switches) {
		struct asked *asked = each->value;

		if (asked->missed)
			asked->stamp = 0;
	}
	namer->missed = false;
	namer->outdated = true;
}

int64_t uf_namer_run(struct uf_namer *namer, const struct uf_scene *scene)
{
	namer->outdated |= scene->changed;
	if (uf_runner_is_busy(&namer->runner))
		collect(namer, scene);
	if (uf_runner_is_busy(&namer->runner))
		return scene->now_ms + UF_RUNNER_POLL_MS;
	if (!uf_scene_lets_us_act(scene)) {
		uf_map_clear(&namer->switches, free);
		return UF_NEVER;
	}
	if (scene->sweeping)
		return UF_NEVER;
	if (namer->missed && scene->now_ms >= namer->retry.due_ms)
		retry(namer);
	if (namer->outdated)
		begin_round(namer, scene);
	if (uf_runner_is_busy(&namer->runner) || namer->outdated)
		return scene->now_ms + UF_RUNNER_POLL_MS;
	return namer->missed ? namer->retry.due_ms : UF_NEVER;
}

size_t uf_namer_take_rereads(struct uf_namer *namer, uint64_t *guids, size_t limit)
{
	size_t n = 0;

	UF_MAP_EACH (each, &namer->switches) {
		struct asked *asked = each->value;

		if (asked->reread && n < limit) {
			guids[n++] = asked->guid;
			asked->reread = false;
		}
	}
	return n;
}

void uf_namer_return_rereads(struct uf_namer *namer, const uint64_t *guids, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		struct asked *asked = uf_map_get(&namer->switches, uf_guid_text(guids[i]).text);

		if (asked)
			asked->reread = true;
	}
}

void uf_namer_stop(struct uf_namer *namer)
{
	uf_child_stop(&namer->runner.child);
	uf_map_clear(&namer->switches, free);
}
