#include "k8s-sync/noticeboard.h"

#include <utlist.h>

#include "common/base/text.h"
#include "k8s-sync/overview.h"

void uf_noticeboard_clear(struct uf_noticeboard *board)
{
	struct uf_overview *overview, *next;

	LL_FOREACH_SAFE (board->overviews, overview, next)
		uf_overview_free(overview);
	board->overviews = NULL;
	uf_noticeboard_expect_secret(board, NULL);
}

static struct uf_posted_secret copy_secret(struct uf_arena *arena, struct uf_posted_secret secret)
{
	struct uf_config_map shape = { .meta.name = secret.name, .data = secret.data };

	uf_adopt(arena, &uf_config_map_schema, &shape);
	return (struct uf_posted_secret){ shape.meta.name, secret.exists, shape.data };
}

/* Under the lock. */
static void replace_secret(struct uf_noticeboard *board, struct uf_arena arena,
			   struct uf_posted_secret secret)
{
	uf_arena_free(&board->secret_arena);
	board->secret_arena = arena;
	board->secret = secret;
	board->secret_edition++;
}

int uf_noticeboard_post_secret(struct uf_noticeboard *board, struct uf_posted_secret secret)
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

void uf_noticeboard_expect_secret(struct uf_noticeboard *board, const char *name)
{
	pthread_mutex_lock(&board->secret_lock);
	if (!uf_same(board->secret.name, name))
		replace_secret(board, (struct uf_arena){ 0 }, (struct uf_posted_secret){ 0 });
	pthread_mutex_unlock(&board->secret_lock);
}

uint64_t uf_noticeboard_secret_edition(struct uf_noticeboard *board)
{
	pthread_mutex_lock(&board->secret_lock);

	uint64_t edition = board->secret_edition;

	pthread_mutex_unlock(&board->secret_lock);
	return edition;
}

struct uf_posted_secret uf_noticeboard_secret(struct uf_noticeboard *board, struct uf_arena *arena)
{
	pthread_mutex_lock(&board->secret_lock);

	struct uf_posted_secret copy = copy_secret(arena, board->secret);

	pthread_mutex_unlock(&board->secret_lock);
	return copy;
}

bool uf_noticeboard_post_overview(struct uf_noticeboard *board, struct uf_overview *overview)
{
	struct uf_overview **place = &board->overviews, *old = NULL;

	if (pthread_mutex_trylock(&board->overviews_lock)) {
		uf_overview_free(overview);
		return false;
	}
	while (*place && (*place)->index < overview->index)
		place = &(*place)->next;
	if (*place && (*place)->index == overview->index)
		old = *place;
	overview->next = old ? old->next : *place;
	pthread_mutex_lock(&board->list_lock);
	*place = overview;
	pthread_mutex_unlock(&board->list_lock);
	pthread_mutex_unlock(&board->overviews_lock);
	uf_overview_free(old);
	return true;
}

bool uf_noticeboard_update_standings(struct uf_noticeboard *board, struct uf_standings *standings,
				     const struct uf_cluster *cluster)
{
	if (pthread_mutex_trylock(&board->overviews_lock))
		return false;
	if (!cluster)
		uf_standings_clear(standings);

	bool whole = !cluster || uf_standings_update(standings, cluster);

	pthread_mutex_unlock(&board->overviews_lock);
	return whole;
}

void uf_noticeboard_retract(struct uf_noticeboard *board, size_t index)
{
	struct uf_overview *overview;

	pthread_mutex_lock(&board->overviews_lock);
	LL_FOREACH (board->overviews, overview)
		overview->sees_leases &= overview->index != index;
	pthread_mutex_unlock(&board->overviews_lock);
}

struct uf_host_facts uf_noticeboard_own_facts(struct uf_noticeboard *board, struct uf_arena *arena)
{
	struct uf_host_facts facts = { 0 };
	struct uf_overview *overview;

	pthread_mutex_lock(&board->list_lock);
	LL_FOREACH (board->overviews, overview)
		if (!facts.compute.n && !facts.storage.n)
			facts = overview->own;
	uf_adopt(arena, &uf_host_facts_schema, &facts);
	pthread_mutex_unlock(&board->list_lock);
	return facts;
}

struct uf_latency_peers uf_noticeboard_latency_peers(struct uf_noticeboard *board,
						     struct uf_arena *arena)
{
	struct uf_latency_peers peers = { 0 };
	struct uf_overview *overview;

	pthread_mutex_lock(&board->list_lock);
	LL_FOREACH (board->overviews, overview)
		if (!peers.n)
			peers = overview->latency_peers;
	uf_adopt(arena, &uf_latency_peers_schema, &peers);
	pthread_mutex_unlock(&board->list_lock);
	return peers;
}

void uf_noticeboard_write_metrics(struct uf_noticeboard *board, FILE *out)
{
	pthread_mutex_lock(&board->overviews_lock);
	uf_overviews_write_metrics(board->overviews, out);
	pthread_mutex_unlock(&board->overviews_lock);
}
