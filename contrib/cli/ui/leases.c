#include "contrib/cli/ui/leases.h"

#include "common/base/text.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

#define ROUND_MS (2 * UF_SECOND)

static void end_round(struct uf_lease_poll *poll, const char *problem)
{
	struct uf_lease_round *old = &poll->known, *new = &poll->running;

	poll->changed |= !poll->tried || !uf_same(problem, poll->problem.text);
	uf_error_set(&poll->problem, "%s", problem);
	if (!*problem) {
		poll->changed |= old->readings.n != new->readings.n;
		for (size_t i = 0; i < new->readings.n && !poll->changed; i++) {
			struct uf_lease_reading *a = &old->readings.items[i];
			struct uf_lease_reading *b = &new->readings.items[i];

			poll->changed = !uf_same(a->name, b->name) || !a->holder != !b->holder;
		}
		uf_arena_free(&old->arena);
		*old = *new;
	} else {
		uf_arena_free(&new->arena);
	}
	*new = (struct uf_lease_round){ 0 };
	poll->tried = true;
	poll->due_ms = uf_monotonic_ms() + ROUND_MS;
}

static void ask_for_next(struct uf_lease_poll *poll)
{
	if (poll->running.arena.failed) {
		end_round(poll, "out of memory");
	} else if (poll->next == poll->running.readings.n) {
		end_round(poll, "");
	} else {
		poll->listing.only = poll->running.readings.items[poll->next].name;
		if (uf_listing_start(&poll->listing) < 0)
			end_round(poll, "out of memory");
	}
}

static int on_item(void *context, const cJSON *item)
{
	struct uf_lease_poll *poll = context;
	struct uf_lease_reading *reading = &poll->running.readings.items[poll->next];

	reading->lease = (struct uf_lease){ 0 };
	uf_decode(&poll->running.arena, uf_lease_kind.schema, item, &reading->lease);
	reading->holder = uf_cluster_holder_of(&reading->lease);
	return 0;
}

static void on_end(void *context, const char *version, const struct uf_reply *reply)
{
	struct uf_lease_poll *poll = context;
	struct uf_error problem;

	if (version) {
		poll->next++;
		ask_for_next(poll);
	} else {
		uf_kind_explain(&uf_lease_kind, poll->listing.client, reply, &problem);
		end_round(poll, problem.text);
	}
}

static void start_round(struct uf_lease_poll *poll)
{
	struct uf_lease_round *round = &poll->running;

	UF_APPEND(&round->arena, &round->readings, { .name = UF_LEADER_NAME });
	UF_MAP_EACH (fabric, &poll->fabrics->objects)
		UF_APPEND(&round->arena, &round->readings,
			  { .name = uf_sprintf(&round->arena, UF_FABRIC_LEASE_PREFIX "%s",
					       fabric->key) });
	UF_APPEND(&round->arena, &round->readings, { .name = UF_SWITCHES_NAME });
	poll->listing.kind = &uf_lease_kind;
	poll->listing.on_item = on_item;
	poll->listing.on_end = on_end;
	poll->listing.context = poll;
	poll->next = 0;
	ask_for_next(poll);
}

int64_t uf_lease_poll_run(struct uf_lease_poll *poll, int64_t now_ms)
{
	bool knows_names = poll->fabrics->current || *poll->fabrics->problem.text;

	if (!poll->listing.call && knows_names && now_ms >= poll->due_ms)
		start_round(poll);
	return poll->listing.call || !knows_names ? UF_NEVER : poll->due_ms;
}

int uf_lease_poll_holders(const struct uf_lease_poll *poll, struct uf_map *holders)
{
	struct uf_arena arena = { 0 };
	int rc = 0;

	if (*poll->problem.text)
		return 0;
	/* A fabric that is newer than the last round has just been written by its holder. */
	UF_MAP_EACH (fabric, &poll->fabrics->objects) {
		const char *name = uf_sprintf(&arena, UF_FABRIC_LEASE_PREFIX "%s", fabric->key);

		rc = rc ?: name ? uf_map_put(holders, name, "its publisher") : -ENOMEM;
	}
	UF_EACH (reading, poll->known.readings)
		rc = rc ?: uf_map_put(holders, reading->name, (void *)reading->holder);
	uf_arena_free(&arena);
	return rc;
}

void uf_lease_poll_write(const struct uf_lease_poll *poll, struct uf_sheet *sheet)
{
	struct uf_arena arena = { 0 };

	UF_EACH (reading, poll->known.readings) {
		const struct uf_lease *lease = &reading->lease;

		if (!lease->meta.name && uf_same(reading->name, UF_SWITCHES_NAME))
			continue;

		const char *renewed = uf_moment(&arena, lease->spec.renewed_ms);
		cJSON *json = cJSON_CreateObject();

		sheet->failed |=
			!uf_document_add_text(json, "name", reading->name) ||
			!uf_document_add_text(json, "holder", uf_or(lease->spec.holder, NULL)) ||
			!uf_document_add_text(json, "renewedAt", uf_or(renewed, NULL)) ||
			!cJSON_AddBoolToObject(json, "alive", uf_cluster_holder_of(lease) != NULL);
		uf_sheet_put(sheet, NULL, json);
	}
	uf_arena_free(&arena);
}

void uf_lease_poll_close(struct uf_lease_poll *poll)
{
	uf_listing_cancel(&poll->listing);
	uf_arena_free(&poll->known.arena);
	uf_arena_free(&poll->running.arena);
}
