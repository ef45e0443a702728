/* What the routes of the API share. An answer is written one item at a time, so that only one is
 * ever held as a tree. */
#pragma once

#include <cJSON.h>

#include "common/telemetry/api.h"
#include "common/telemetry/books.h"

struct uf_answer {
	const struct uf_api_request *request;
	struct uf_ledger_refs UF_LIST(struct uf_ledger *) ledgers; /* Those that were asked for. */
	struct uf_arena arena; /* Its 'failed' is the answer's. */
	struct uf_error err;
	FILE *body;
	size_t n_items;
	long total; /* Written unless it is below 0. */
};

/* The routes. Each returns 0, or -EINVAL or -ENOENT before it has written an item. */
int uf_answer_traffic(struct uf_answer *answer);
int uf_answer_groups(struct uf_answer *answer);
int uf_answer_ports(struct uf_answer *answer);
int uf_answer_loads(struct uf_answer *answer);
int uf_answer_history(struct uf_answer *answer);

/* Returns NULL if it is absent or empty. */
const char *uf_answer_argument(const struct uf_answer *answer, const char *name);

/* Leaves '*number' as it is if the argument is absent. */
int uf_answer_number(struct uf_answer *answer, const char *name, long least, long most,
		     long *number);

/* The ports that the arguments device, port, group and tier choose in one ledger. */
struct uf_choice {
	size_t first, end;
	const struct uf_group_account *group;
	enum uf_tier tier; /* Or UF_N_TIERS. */
};

/* Fails if they are malformed, or name what no ledger has. */
int uf_answer_check_choice(struct uf_answer *answer);
struct uf_choice uf_answer_choice(const struct uf_answer *answer, const struct uf_ledger *ledger);
bool uf_is_chosen(const struct uf_choice *choice, const struct uf_ledger *ledger, size_t port);

/* Starts an item with the names of its source, and writes and frees one. */
cJSON *uf_item_start(struct uf_answer *answer, const struct uf_ledger *ledger);
void uf_item_finish(struct uf_answer *answer, cJSON *item);

/* The same without the closing brace, for a route that writes the rest to 'body' itself. */
void uf_item_leave_open(struct uf_answer *answer, cJSON *item);

/* Writes 'before' and then 'json', which it frees. NULL is a failure. */
void uf_answer_print(struct uf_answer *answer, const char *before, cJSON *json);

/* Adds whether counters come, and how old they are. The ledger must have been summarized. */
void uf_put_freshness(struct uf_answer *answer, cJSON *item, const struct uf_ledger *ledger);

/* These add to an object, or with no 'key' to an array. 'parent' may be NULL after a failure. NULL
 * and NAN are left out of an object, and are null in an array. */
cJSON *uf_put(struct uf_answer *answer, cJSON *parent, const char *key, cJSON *item);
void uf_put_text(struct uf_answer *answer, cJSON *parent, const char *key, const char *text);
void uf_put_number(struct uf_answer *answer, cJSON *parent, const char *key, double number);
void uf_put_total(struct uf_answer *answer, cJSON *parent, const char *key, uint64_t total);

/* The same, to the six digits that a measurement deserves. */
void uf_put_figure(struct uf_answer *answer, cJSON *parent, const char *key, double figure);

/* A place in a top list: the greatest figure first, and then by index. */
struct uf_rank {
	float figure;
	uint32_t index;
};
struct uf_ranks UF_LIST(struct uf_rank);
int uf_rank_compare(const void *a, const void *b);
