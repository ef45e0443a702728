#include "k8s-sync/board.h"

#include <utlist.h>

#include "common/base/text.h"
#include "k8s-sync/survey.h"

void uf_board_clear(struct uf_board *board)
{
	struct uf_survey *survey, *next;

	LL_FOREACH_SAFE (board->surveys, survey, next)
		uf_survey_free(survey);
	board->surveys = NULL;
	uf_board_expect_secret(board, NULL);
}

static struct uf_posted_secret copy_secret(struct uf_arena *arena, struct uf_posted_secret secret)
{
	struct uf_config_map shape = { .meta.name = secret.name, .data = secret.data };

	uf_adopt(arena, &uf_config_map_schema, &shape);
	return (struct uf_posted_secret){ shape.meta.name, secret.exists, shape.data };
}

/* Under the lock. */
static void replace_secret(struct uf_board *board, struct uf_arena arena,
			   struct uf_posted_secret secret)
{
	uf_arena_free(&board->secret_arena);
	board->secret_arena = arena;
	board->secret = secret;
	board->secret_edition++;
}

int uf_board_post_secret(struct uf_board *board, struct uf_posted_secret secret)
{
	struct uf_arena arena = { 0 };
	struct uf_posted_secret copy = copy_secret(&arena, secret);

	if (arena.failed) {
		uf_arena_free(&arena);
		return -ENOMEM;
	}
	pthread_mutex_lock(&board->secret_lock);
	replace_secret(board, arena, copy);
	pthread_mutex_unlock(&board->secret_lock);
	return 0;
}

void uf_board_expect_secret(struct uf_board *board, const char *name)
{
	pthread_mutex_lock(&board->secret_lock);
	if (!uf_same(board->secret.name, name))
		replace_secret(board, (struct uf_arena){ 0 }, (struct uf_posted_secret){ 0 });
	pthread_mutex_unlock(&board->secret_lock);
}

uint64_t uf_board_secret_edition(struct uf_board *board)
{
	pthread_mutex_lock(&board->secret_lock);

	uint64_t edition = board->secret_edition;

	pthread_mutex_unlock(&board->secret_lock);
	return edition;
}

struct uf_posted_secret uf_board_secret(struct uf_board *board, struct uf_arena *arena)
{
	pthread_mutex_lock(&board->secret_lock);

	struct uf_posted_secret copy = copy_secret(arena, board->secret);

	pthread_mutex_unlock(&board->secret_lock);
	return copy;
}

bool uf_board_post_survey(struct uf_board *board, struct uf_survey *survey)
{
	struct uf_survey **place = &board->surveys, *old = NULL;

	if (pthread_mutex_trylock(&board->surveys_lock)) {
		uf_survey_free(survey);
		return false;
	}
	while (*place && (*place)->index < survey->index)
		place = &(*place)->next;
	if (*place && (*place)->index == survey->index)
		old = *place;
	survey->next = old ? old->next : *place;
	pthread_mutex_lock(&board->list_lock);
	*place = survey;
	pthread_mutex_unlock(&board->list_lock);
	pthread_mutex_unlock(&board->surveys_lock);
	uf_survey_free(old);
	return true;
}

void uf_board_retract(struct uf_board *board, size_t index)
{
	struct uf_survey *survey;

	pthread_mutex_lock(&board->surveys_lock);
	LL_FOREACH (board->surveys, survey)
		survey->sees_leases &= survey->index != index;
	pthread_mutex_unlock(&board->surveys_lock);
}

struct uf_host_facts uf_board_own_facts(struct uf_board *board, struct uf_arena *arena)
{
	struct uf_host_facts facts = { 0 };
	struct uf_survey *survey;

	pthread_mutex_lock(&board->list_lock);
	LL_FOREACH (board->surveys, survey)
		if (!facts.compute.n && !facts.storage.n)
			facts = survey->own;
	uf_adopt(arena, &uf_host_facts_schema, &facts);
	pthread_mutex_unlock(&board->list_lock);
	return facts;
}

struct uf_latency_peers uf_board_latency_peers(struct uf_board *board, struct uf_arena *arena)
{
	struct uf_latency_peers peers = { 0 };
	struct uf_survey *survey;

	pthread_mutex_lock(&board->list_lock);
	LL_FOREACH (board->surveys, survey)
		if (!peers.n)
			peers = survey->latency_peers;
	uf_adopt(arena, &uf_latency_peers_schema, &peers);
	pthread_mutex_unlock(&board->list_lock);
	return peers;
}

void uf_board_write_metrics(struct uf_board *board, FILE *out)
{
	pthread_mutex_lock(&board->surveys_lock);
	uf_surveys_write_metrics(board->surveys, out);
	pthread_mutex_unlock(&board->surveys_lock);
}
