#include "k8s-sync/orders/desk.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "common/base/text.h"

/* It lives in its own arena, and the answer follows it. */
struct note {
	struct uf_arena arena;
	uint64_t answer[];
};

static void free_note(void *value)
{
	struct note *note = value;

	if (note)
		uf_arena_free(&note->arena);
}

void uf_desk_retract(struct uf_desk *desk)
{
	pthread_mutex_lock(&desk->lock);
	uf_map_clear(&desk->isolations, free_note);
	uf_map_clear(&desk->outcomes, free_note);
	pthread_mutex_unlock(&desk->lock);
}

void uf_desk_clear(struct uf_desk *desk)
{
	uf_desk_retract(desk);
	uf_arena_free(&desk->arena);
	desk->orders = (struct uf_orders){ 0 };
}

uint64_t uf_desk_edition(struct uf_desk *desk)
{
	pthread_mutex_lock(&desk->lock);

	uint64_t edition = desk->edition;

	pthread_mutex_unlock(&desk->lock);
	return edition;
}

struct uf_orders uf_desk_orders(struct uf_desk *desk, struct uf_arena *arena, uint64_t *edition)
{
	pthread_mutex_lock(&desk->lock);

	struct uf_orders copy = { desk->orders.drains_known, desk->orders.actions_known,
				  .publishing = desk->orders.publishing };

	UF_EACH (drain, desk->orders.drains)
		UF_APPEND(arena, &copy.drains, *drain);
	UF_EACH (drain, copy.drains)
		uf_adopt(arena, &uf_maintenance_schema, drain);
	UF_EACH (action, desk->orders.actions)
		UF_APPEND(arena, &copy.actions, *action);
	UF_EACH (action, copy.actions)
		uf_adopt(arena, &uf_action_schema, action);
	*edition = desk->edition;
	pthread_mutex_unlock(&desk->lock);
	return copy;
}

/* Under the lock. */
static int replace_note(struct uf_desk *desk, struct uf_map *notes, const char *key,
			const struct uf_schema *schema, const void *answer)
{
	struct note *old = uf_map_get(notes, key);
	struct uf_arena arena = { 0 };

	if (old && uf_equal(schema, old->answer, answer))
		return 0;

	struct note *note = uf_alloc(&arena, 1, sizeof(*note) + schema->size);

	if (note)
		uf_adopt(&arena, schema, memcpy(note->answer, answer, schema->size));
	if (!note || arena.failed || uf_map_put(notes, key, note) < 0) {
		uf_arena_free(&arena);
		return -ENOMEM;
	}
	note->arena = arena;
	free_note(old);
	desk->answered = true;
	if (desk->wake_fd >= 0)
		eventfd_write(desk->wake_fd, 1);
	return 0;
}

static int leave_note(struct uf_desk *desk, struct uf_map *notes, const char *key,
		      const struct uf_schema *schema, const void *answer)
{
	pthread_mutex_lock(&desk->lock);

	int rc = replace_note(desk, notes, uf_or(key, ""), schema, answer);

	pthread_mutex_unlock(&desk->lock);
	return rc;
}

/* A message is cleaned as a replica would, or else it would never equal the stored one. */
enum { MESSAGE_LIMIT = 1024 };

int uf_desk_answer_drain(struct uf_desk *desk, const char *request, enum uf_isolation_state state,
			 const char *message)
{
	char clean[MESSAGE_LIMIT];

	uf_text_clean_into(clean, sizeof(clean), uf_or(message, ""), SIZE_MAX);
	return leave_note(desk, &desk->isolations, request, &uf_isolation_schema,
			  &(struct uf_isolation){ NULL, request, state, clean });
}

int uf_desk_answer_action(struct uf_desk *desk, const char *uid,
			  const struct uf_action_status *status)
{
	struct uf_action_status answer = *status;
	char clean[MESSAGE_LIMIT];

	uf_text_clean_into(clean, sizeof(clean), uf_or(status->message, ""), SIZE_MAX);
	answer.message = clean;
	return leave_note(desk, &desk->outcomes, uid, &uf_action_status_schema, &answer);
}

void uf_desk_attend(struct uf_desk *desk, int wake_fd)
{
	pthread_mutex_lock(&desk->lock);
	desk->wake_fd = wake_fd;
	pthread_mutex_unlock(&desk->lock);
}

static bool has_drain(const struct uf_orders *orders, const char *request)
{
	UF_EACH (drain, orders->drains)
		if (uf_same(drain->status.request, request))
			return true;
	return false;
}

static bool has_action(const struct uf_orders *orders, const char *uid)
{
	UF_EACH (action, orders->actions)
		if (uf_same(action->meta.uid, uid))
			return true;
	return false;
}

void uf_desk_post(struct uf_desk *desk, struct uf_arena *arena, struct uf_orders orders)
{
	pthread_mutex_lock(&desk->lock);
	uf_arena_free(&desk->arena);
	desk->arena = *arena;
	desk->orders = orders;
	desk->edition++;
	UF_MAP_EACH (each, &desk->isolations)
		if (orders.drains_known && !has_drain(&orders, each->key))
			free_note(uf_map_remove(&desk->isolations, each->key));
	UF_MAP_EACH (each, &desk->outcomes)
		if (orders.actions_known && !has_action(&orders, each->key))
			free_note(uf_map_remove(&desk->outcomes, each->key));
	pthread_mutex_unlock(&desk->lock);
	*arena = (struct uf_arena){ 0 };
	if (desk->on_orders)
		desk->on_orders(desk->context);
}

bool uf_desk_take_news(struct uf_desk *desk)
{
	pthread_mutex_lock(&desk->lock);

	bool answered = desk->answered;

	desk->answered = false;
	pthread_mutex_unlock(&desk->lock);
	return answered;
}

static bool read_note(struct uf_desk *desk, const struct uf_map *notes, struct uf_arena *arena,
		      const char *key, const struct uf_schema *schema, void *answer)
{
	pthread_mutex_lock(&desk->lock);

	const struct note *note = uf_map_get(notes, key);
	bool found = note;

	if (found)
		uf_adopt(arena, schema, memcpy(answer, note->answer, schema->size));
	pthread_mutex_unlock(&desk->lock);
	return found;
}

bool uf_desk_isolation(struct uf_desk *desk, struct uf_arena *arena, const char *request,
		       struct uf_isolation *isolation)
{
	return read_note(desk, &desk->isolations, arena, request, &uf_isolation_schema, isolation);
}

bool uf_desk_outcome(struct uf_desk *desk, struct uf_arena *arena, const char *uid,
		     struct uf_action_status *status)
{
	return read_note(desk, &desk->outcomes, arena, uid, &uf_action_status_schema, status);
}
