/* What keeps a great many faults from doing harm: the limit on alarms, and the brake on the hosts
 * that they make unhealthy. */

#include "common/alarms/docket.h"
#include "common/base/text.h"

/* The limit */

struct contender {
	struct uf_docket *docket;
	bool stored;
};

/* Of equals those that are stored stay, so that they do not take turns. */
static int compare_contenders(const void *a, const void *b)
{
	const struct contender *x = a, *y = b;
	const struct uf_alarm_status *p = &x->docket->status, *q = &y->docket->status;
	int order = UF_ORDER(uf_docket_is_active(y->docket), uf_docket_is_active(x->docket));

	order = order ?: UF_ORDER(q->severity, p->severity);
	order = order ?: UF_ORDER(y->stored, x->stored);
	return order ?: strcmp(x->docket->name, y->docket->name);
}

void uf_board_place(struct uf_board *board)
{
	struct UF_LIST(struct contender) contenders = { 0 };
	struct uf_arena scratch = { 0 };
	size_t room = board->config->limit, active = 0;

	if (!board->crowded && board->n_placed <= room)
		return;
	board->crowded = board->n_placed > room;
	UF_MAP_EACH (each, &board->dockets) {
		struct uf_docket *docket = each->value;

		if (docket->needs_place)
			UF_APPEND(&scratch, &contenders,
				  { docket, uf_map_find(board->stored, each->key) });
		active += docket->needs_place && uf_docket_is_active(docket);
	}
	UF_SORT(contenders, compare_contenders);
	room -= active > room; /* For the alarm that says so. */
	board->n_left_out = active > room ? active - room : 0;
	for (size_t i = 0; i < contenders.n; i++) {
		struct uf_docket *docket = contenders.items[i].docket;

		if (i == room)
			board->worst_left_out = docket->status.severity;
		if (docket->left_out != (i >= room))
			board->on_alarm(board->context, docket->name);
		docket->left_out = i >= room;
	}
	board->failed |= scratch.failed;
	uf_arena_free(&scratch);
}

/* The brake */

static bool is_too_many(const struct uf_board *board, const struct uf_map *hosts)
{
	return 2 * uf_map_count(hosts) > board->roster->n_compute_hosts;
}

/* Adds the hosts that the alarms of 'rule' accuse, each with the first of those alarms by name. */
static void gather(struct uf_board *board, enum uf_alarm_rule rule, struct uf_map *hosts)
{
	UF_MAP_EACH (each, &board->accusing) {
		struct uf_docket *docket = each->value;

		if (uf_rule_named(docket->status.rule) != rule)
			continue;
		UF_EACH (host, docket->status.unhealthy_hosts) {
			const char *rival = uf_map_get(hosts, *host);

			if (!rival || strcmp(docket->name, rival) < 0)
				uf_board_put(board, hosts, *host, docket->name);
		}
	}
}

static void tell_differences(struct uf_board *board, const struct uf_map *before)
{
	UF_MAP_EACH (each, &board->condemned)
		if (!uf_same(each->value, uf_map_get(before, each->key)))
			board->on_host(board->context, each->key);
	UF_MAP_EACH (each, before)
		if (!uf_map_find(&board->condemned, each->key))
			board->on_host(board->context, each->key);
}

/* Each rule is braked by itself first, so that a storm of one frees no host that another holds. */
void uf_board_condemn(struct uf_board *board)
{
	struct uf_map hosts = { 0 }, before = board->condemned;
	struct uf_arena arena = { 0 };
	bool braked[UF_N_RULES + 1] = { false };

	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++) {
		struct uf_map accused = { 0 };

		gather(board, rule, &accused);
		braked[rule] = is_too_many(board, &accused);
		uf_map_clear(&accused, NULL);
		if (!braked[rule])
			gather(board, rule, &hosts);
	}

	bool all_braked = is_too_many(board, &hosts);

	if (all_braked)
		uf_map_clear(&hosts, NULL);
	UF_MAP_EACH (each, &hosts)
		each->value = uf_strdup(&arena, each->value);
	board->failed |= arena.failed;
	UF_MAP_EACH (each, &board->accusing) {
		struct uf_docket *docket = each->value;
		bool was_braked = docket->braked;

		docket->braked = all_braked || braked[uf_rule_named(docket->status.rule)];
		if (docket->braked != was_braked)
			board->on_alarm(board->context, docket->name);
	}
	board->condemned = hosts;
	board->n_compute_hosts = board->roster->n_compute_hosts;
	if (!board->failed)
		tell_differences(board, &before);
	uf_map_clear(&before, NULL);
	uf_arena_free(&board->condemned_arena);
	board->condemned_arena = arena;
}

const char *uf_board_condemner(const struct uf_board *board, const char *host)
{
	return uf_map_get(&board->condemned, host);
}
