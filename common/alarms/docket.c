/* Files each witness's claims under the alarms that they are about. */

#include <stdlib.h>
#include <utlist.h>

#include "common/alarms/docket.h"
#include "common/base/text.h"

struct testimony {
	struct uf_arena arena;
	struct uf_claims claims;
};

void uf_docket_unsettle(struct uf_board *board, struct uf_docket *docket)
{
	if (!docket->unsettled)
		LL_PREPEND2(board->unsettled, docket, next_unsettled);
	docket->unsettled = true;
}

struct uf_docket *uf_docket_open(struct uf_board *board, const char *name)
{
	struct uf_docket *docket = uf_map_get(&board->dockets, name);
	size_t size = strlen(name) + 1;

	if (!docket) {
		docket = calloc(1, sizeof(*docket) + size);
		if (!docket || uf_map_put(&board->dockets, name, docket) < 0) {
			free(docket);
			board->failed = true;
			return NULL;
		}
		docket->seen_since_ms = UF_NEVER;
		docket->lasted = UF_N_RULES;
		memcpy(docket->name, name, size);
	}
	uf_docket_unsettle(board, docket);
	return docket;
}

void uf_docket_free(void *value)
{
	struct uf_docket *docket = value;

	uf_arena_free(&docket->arena);
	free(docket);
}

static void free_testimony(void *value)
{
	struct testimony *testimony = value;

	if (testimony)
		uf_arena_free(&testimony->arena);
}

static bool same_claims(struct uf_claims a, struct uf_claims b)
{
	for (size_t i = 0; a.n == b.n && i < a.n; i++)
		if (!uf_same(a.items[i].name, b.items[i].name) ||
		    a.items[i].blind != b.items[i].blind ||
		    !uf_equal(&uf_alarm_status_schema, &a.items[i].status, &b.items[i].status))
			return false;
	return a.n == b.n;
}

static void retract(struct uf_board *board, struct testimony *testimony)
{
	UF_EACH (claim, testimony->claims) {
		struct uf_docket *docket = uf_map_get(&board->dockets, claim->name);

		DL_DELETE(docket->claims, claim);
		uf_docket_unsettle(board, docket);
	}
	free_testimony(testimony);
}

static void hear_witness(struct uf_board *board, const struct uf_witness *witness)
{
	struct uf_map *testimonies = &board->testimonies[witness->kind];
	struct testimony *old = uf_map_get(testimonies, witness->key);
	struct uf_arena arena = { 0 };
	struct uf_claims claims = uf_claims_of(&arena, board->roster, witness, board->config);
	struct testimony *new = claims.n ? UF_NEW(&arena, struct testimony, 1) : NULL;

	board->failed |= arena.failed;
	if (board->failed || same_claims(claims, old ? old->claims : (struct uf_claims){ 0 })) {
		uf_arena_free(&arena);
		return;
	}
	if (old)
		retract(board, uf_map_remove(testimonies, witness->key));
	if (!new)
		return;
	*new = (struct testimony){ arena, claims };
	uf_board_put(board, testimonies, witness->key, new);
	if (board->failed) {
		free_testimony(new);
		return;
	}
	UF_EACH (claim, claims) {
		struct uf_docket *docket = uf_docket_open(board, claim->name);

		if (docket)
			DL_APPEND(docket->claims, claim);
	}
}

static void time_claims(struct uf_docket *docket, int64_t now_ms)
{
	int64_t since_ms = UF_NEVER;

	for (const struct uf_claim *claim = docket->claims; claim; claim = claim->next)
		if (!claim->blind)
			since_ms = MIN(since_ms, MIN(claim->begun_ms, now_ms));
	docket->seen_since_ms =
		since_ms == UF_NEVER ? UF_NEVER : MIN(since_ms, docket->seen_since_ms);
}

void uf_board_hear(struct uf_board *board, int64_t now_ms)
{
	for (const struct uf_witness *each = board->roster->due; each && !board->failed;
	     each = each->next_due)
		hear_witness(board, each);
	for (struct uf_docket **link = &board->unsettled, *docket; (docket = *link);) {
		time_claims(docket, now_ms);
		if (board->open || docket->claims) {
			link = &docket->next_unsettled;
			continue;
		}
		/* Without the CRD no decision ever comes to drop it. */
		*link = docket->next_unsettled;
		uf_docket_free(uf_map_remove(&board->dockets, docket->name));
	}
}

void uf_board_drop_dockets(struct uf_board *board)
{
	for (size_t kind = 0; kind < UF_N_WITNESS_KINDS; kind++)
		uf_map_clear(&board->testimonies[kind], free_testimony);
	uf_map_clear(&board->dockets, uf_docket_free);
}
