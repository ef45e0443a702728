/* Requests that a daemon answers by repeating a token in a status. */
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
