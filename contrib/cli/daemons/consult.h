/* One question to the daemon of one fabric, for a command that can wait for the answer. */
#pragma once

#include "contrib/cli/daemons/daemons.h"

/* Asks for /api/v1/ROUTE with the further argument fabric=FABRIC, which may be UF_ETHERNET. It
 * lends the items, of which there is at least one, until the next question. Otherwise it returns
 * NULL and says why in 'problem'. A daemon that gave no answer at all is not asked again. */
const cJSON *uf_daemons_consult(struct uf_daemons *daemons, const char *fabric, const char *route,
				struct uf_error *problem);

/* The same for a route that only the plugin has. */
const cJSON *uf_daemons_consult_opensm(struct uf_daemons *daemons, const char *fabric,
				       const char *route, struct uf_error *problem);
