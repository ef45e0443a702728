/* The routes that one of our own commands answers. Each replies, now or when that has ended. */
#pragma once

#include "contrib/cli/ui/runner.h"
#include "contrib/cli/ui/shelf.h"

/* 'route' is one of those in errands.c. */
void uf_errand_query(struct uf_runner *runner, const struct uf_shelf *shelf, const char *route,
		     struct uf_exchange *exchange);

void uf_errand_take_snapshot(struct uf_runner *runner, const struct uf_shelf *shelf,
			     struct uf_exchange *exchange);

void uf_errand_act(struct uf_runner *runner, const char *action, struct uf_exchange *exchange);
