#include "k8s-sync/orders/steward.h"

#include "common/actions/status.h"
#include "common/base/text.h"
#include "k8s-sync/codec.h"

static bool is_ordered(const struct uf_steward *steward, const struct uf_maintenance *drain)
{
	return uf_maintenance_is_released(&drain->status) &&
	       uf_scope_has_fabric(&drain->status.scope, steward->fabric);
}

/* Writing answers */

static const char *why_powerless(const struct uf_steward *steward)
{
	if (steward->desk)
		return NULL;
	return steward->cluster->index ? "the plugin takes orders only from its first cluster"
				       : "the fabric is published by an import, not by the plugin";
}

static void apply(const struct uf_steward *steward, struct uf_write *write,
		  const struct uf_kind *kind, const struct uf_meta *stored, cJSON *status)
{
	uf_write_apply_status(
		write, kind, stored,
		uf_sprintf(&write->arena, UF_FABRIC_LEASE_PREFIX "%s", steward->fabric), status);
}

/* Returns false if the stored answer is to stand. One with no state is none. */
static bool find_isolation(const struct uf_steward *steward, struct uf_arena *arena,
			   const struct uf_maintenance *drain, struct uf_isolation *wanted)
{
	const struct uf_isolation *stored = uf_maintenance_isolation(drain, steward->fabric);
	const char *off = why_powerless(steward);

	if (!is_ordered(steward, drain))
		return true;
	if (!off && !steward->cluster->config->infiniband.actions.drain)
		off = "infiniband.actions.drain is off in the plugin's config";
	if (off)
		*wanted =
			(struct uf_isolation){ NULL, drain->status.request, UF_ISOLATION_OFF, off };
	else if (!uf_desk_isolation(steward->desk, arena, drain->status.request, wanted))
		return stored && stored->state == UF_ISOLATION_OFF;
	wanted->fabric = steward->fabric;
	return true;
}

static void plan_drain(void *context, const char *name UF_UNUSED, const void *object,
		       struct uf_write *write)
{
	const struct uf_steward *steward = context;
	const struct uf_maintenance *drain = object;
	struct uf_isolation stored = { 0 }, wanted = { 0 };

	if (!drain || !find_isolation(steward, &write->arena, drain, &wanted))
		return;
	UF_EACH (answer, drain->answers.fabrics)
		if (uf_same(answer->fabric, steward->fabric))
			stored = *answer;
	if (uf_equal(&uf_isolation_schema, &stored, &wanted))
		return;

	struct uf_maintenance_answers ours = { .fabrics = { &wanted, .n = wanted.state ? 1 : 0 } };
	cJSON *status = uf_encode(&uf_maintenance_answers_schema, &ours, UF_ENCODE_PLAIN);

	/* Our last item can leave a list only if the list is named. */
	if (!wanted.state && !cJSON_AddArrayToObject(status, "fabrics"))
		write->arena.failed = true;
	apply(steward, write, &uf_maintenance_kind, &drain->meta, status);
}

static void plan_action(void *context, const char *name UF_UNUSED, const void *object,
			struct uf_write *write)
{
	const struct uf_steward *steward = context;
	const struct uf_action *action = object;
	struct uf_action_status wanted;

	if (!action || !uf_same(action->spec.fabric, steward->fabric))
		return;
	if (!steward->desk)
		wanted = uf_action_unaided(&write->arena, action, why_powerless(steward));
	else if (!uf_desk_outcome(steward->desk, &write->arena, action->meta.uid, &wanted))
		return;
	if (uf_action_takes(action, &wanted) &&
	    !uf_equal(&uf_action_status_schema, &action->status, &wanted))
		apply(steward, write, &uf_action_kind, &action->meta,
		      uf_encode(&uf_action_status_schema, &wanted, UF_ENCODE_PLAIN));
}

/* Posting orders */

static struct uf_pieces parts_in(struct uf_arena *arena, struct uf_pieces parts, const char *fabric)
{
	struct uf_pieces ours = { 0 };

	UF_EACH (part, parts)
		if (uf_same(part->fabric, fabric))
			UF_APPEND(arena, &ours, *part);
	return ours;
}

/* kubectl keeps a whole copy of an object in an annotation. */
static struct uf_meta bare(struct uf_meta meta)
{
	meta.annotations = (struct uf_pairs){ 0 };
	return meta;
}

static void add_drain(const struct uf_steward *steward, struct uf_arena *arena,
		      struct uf_maintenances *drains, struct uf_maintenance drain)
{
	struct uf_scope *scope = &drain.status.scope;

	drain.meta = bare(drain.meta);
	drain.answers.slurm = (struct uf_slurm_answer){ 0 };
	scope->switches = parts_in(arena, scope->switches, steward->fabric);
	scope->links = parts_in(arena, scope->links, steward->fabric);
	uf_adopt(arena, &uf_maintenance_schema, &drain);
	UF_APPEND(arena, drains, drain);
}

static bool post(const struct uf_steward *steward, struct uf_orders orders)
{
	struct uf_arena arena = { 0 };

	UF_MAP_EACH (each, &steward->drains.cache->objects)
		if (orders.drains_known && is_ordered(steward, each->value))
			add_drain(steward, &arena, &orders.drains,
				  *(const struct uf_maintenance *)each->value);
	UF_MAP_EACH (each, &steward->actions.cache->objects) {
		struct uf_action action = *(const struct uf_action *)each->value;

		if (!orders.actions_known || !uf_same(action.spec.fabric, steward->fabric))
			continue;
		action.meta = bare(action.meta);
		uf_adopt(&arena, &uf_action_schema, &action);
		UF_APPEND(&arena, &orders.actions, action);
	}
	if (arena.failed) {
		uf_arena_free(&arena);
		return false;
	}
	UF_SORT(orders.drains, uf_meta_compare);
	UF_SORT(orders.actions, uf_meta_compare);
	uf_desk_post(steward->desk, &arena, orders);
	return true;
}

void uf_steward_open(struct uf_steward *steward, struct uf_cluster *cluster, const char *fabric,
		     struct uf_desk *desk)
{
	*steward = (struct uf_steward){
		cluster,
		fabric,
		desk,
		uf_cluster_queue(cluster, UF_MAINTENANCES, plan_drain, steward),
		.actions = uf_cluster_queue(cluster, UF_ACTIONS, plan_action, steward),
	};
	if (desk)
		uf_desk_attend(desk, cluster->wake_fd);
}

void uf_steward_close(struct uf_steward *steward)
{
	uf_queue_clear(&steward->drains);
	uf_queue_clear(&steward->actions);
	if (!steward->desk)
		return;
	uf_desk_attend(steward->desk, -1);
	uf_desk_post(steward->desk, &(struct uf_arena){ 0 }, (struct uf_orders){ 0 });
}

void uf_steward_notice(struct uf_steward *steward, const struct uf_kind *kind)
{
	steward->changed |= kind == &uf_maintenance_kind || kind == &uf_action_kind;
}

/* Returns false if memory ran out. */
static bool review(struct uf_queue *queue, bool publishing)
{
	queue->overflowed = false;
	if (!publishing)
		uf_queue_clear(queue);
	else
		uf_queue_all(queue);
	return !queue->overflowed;
}

int64_t uf_steward_run(struct uf_steward *steward, bool publishing, int64_t now_ms)
{
	if (!steward->cluster)
		return UF_NEVER;

	const struct uf_orders now = { uf_cache_is_known(steward->drains.cache),
				       uf_cache_is_known(steward->actions.cache),
				       .publishing = publishing };
	bool answered = steward->desk && uf_desk_take_news(steward->desk);

	steward->changed |= now.drains_known != steward->posted.drains_known ||
			    now.actions_known != steward->posted.actions_known ||
			    now.publishing != steward->posted.publishing;
	steward->posted = now;
	if (!steward->changed && !answered)
		return UF_NEVER;
	steward->changed = steward->changed && steward->desk && !post(steward, now);
	steward->changed |= !review(&steward->drains, publishing);
	steward->changed |= !review(&steward->actions, publishing);
	return steward->changed ? now_ms + UF_SECOND : UF_NEVER;
}
