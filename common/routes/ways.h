/* Paths between terminals, with the names of the cabling. What these make lives in 'arena', where
 * a failure shows, and lends from their arguments. */
#pragma once

#include "common/routes/path.h"
#include "common/routes/terminals.h"

/* Returns every cable that is up and on some shortest way, and how many such ways there are. */
struct uf_path uf_shortest_ways(struct uf_arena *arena, const struct uf_cabling *cabling,
				struct uf_terminal_pair pair);

/* Gives names and a message to a path that was traced for 'pair'. It may be from the wire. */
void uf_path_name(struct uf_arena *arena, const struct uf_cabling *cabling,
		  struct uf_terminal_pair pair, struct uf_path *path);
