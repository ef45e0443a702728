/* Forwarding tables as dump_fts and ibroute print them, and as OpenSM writes opensm-lfts.dump. */
#pragma once

#include "common/base/error.h"
#include "common/routes/routes.h"

/* With its names, the dump of 8,192 host ports takes about 500 MB. */
enum { UF_DUMP_SIZE_LIMIT = 1 << 30 };

struct uf_routes_refs UF_LIST(struct uf_routes *);

/* Gives the tables in the files at 'paths', of which "-" is standard input, to the switches of
 * 'subnets' that have their GUIDs. Where a dump says whose a LID is, that replaces what the subnet
 * said. '*strangers' counts the tables of other switches, but a file with no table of a known one
 * is an error. An error gives the file, the line and the cause. */
int uf_dumps_load(struct uf_strings paths, struct uf_routes_refs subnets, size_t *strangers,
		  struct uf_error *err);

bool uf_routes_have_tables(const struct uf_routes *routes);
