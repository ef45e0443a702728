/* What the commands that change something ask of the daemons, and tell the user. */
#pragma once

#include "contrib/cli/cluster/cluster.h"

/* How long a daemon has to answer a request. */
#define UF_ANSWER_MS 5000

/* Returns a random word that tells one request from another, or NULL. */
const char *uf_new_token(struct uf_arena *arena);

/* Returns where the status of a resource repeats the token of the last request carried out. */
typedef const char *uf_echo(const void *object);

/* Reads 'object' again until 'echo' gives 'token', or until the monotonic 'deadline_ms'. An object
 * that is gone has answered too. */
int uf_await_echo(struct uf_cli *cli, const struct uf_kind *kind, void *object, uf_echo *echo,
		  const char *token, int64_t deadline_ms, bool *answered);

/* Notes what became of KIND/NAME. */
void uf_outcome_add(struct uf_cli *cli, const char *kind, const char *name, const char *format, ...)
	UF_PRINTF(4, 5);

/* Prints the outcomes, if there are any, in the chosen format. */
int uf_outcomes_print(struct uf_cli *cli);

/* Prints 'document' with the outcomes as its "results", and is done with both. */
int uf_outcomes_print_within(struct uf_cli *cli, cJSON *document);

/* What goes before a participle such as "deleted". */
static inline const char *uf_would_be(const struct uf_cli *cli)
{
	return cli->rehearsing ? "would be " : "";
}
