/* A way in between a routing engine's work and the sending of its tables, where OpenSM has no
 * event.
 */
#pragma once

struct osm_opensm;

/* Called on the sweeper, which holds OpenSM's write lock. Each switch's 'new_lft' is complete. */
typedef void uf_tables_hook(void *context, const char *engine);

/* Has 'hook' called whenever minhop, updn or ftree has computed tables, until OpenSM ends. It is
 * for the sweeper, and may be repeated, which hooks those for which memory was lacking. */
void uf_engines_hook(struct osm_opensm *osm, uf_tables_hook *hook, void *context);
