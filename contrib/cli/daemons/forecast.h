/* Asks a fabric's OpenSM what a drain would do to its routes. */
#pragma once

#include "common/isolation/forecast.h"
#include "contrib/cli/daemons/daemons.h"

/* It counts the drains that are in force too. The forecast lives in 'arena', where a failure shows.
 * Returns false, and says why in 'problem', if none can be had. */
bool uf_forecast_ask(struct uf_daemons *daemons, struct uf_arena *arena, const char *fabric,
		     const struct uf_scope *scope, struct uf_forecast *forecast,
		     struct uf_error *problem);
