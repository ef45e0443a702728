/* What devices, ports, cables, pkeys and vports have in common. */
#pragma once

#include "common/inventory/entries.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/output/table.h"

#define UF_TAKES_CATALOG UF_TAKES(FROM), UF_TAKES(FABRIC), UF_TAKES(WHERE), UF_TAKES_DAEMONS
extern const char *const uf_catalog_flag_help[UF_N_FLAGS];

#define UF_CATALOG_HELP                                                                    \
	"DEVICE is a name, a GUID or chassis ID, a glob or a host list. --where tests a\n" \
	"column of -o wide: give several values or globs with commas.\n"

#define UF_UNKNOWN_CELL "unknown"

struct uf_catalog {
	const char *key;  /* Of the list in JSON. */
	const char *noun; /* In the plural. */
	uf_entries_maker *list;
	const struct uf_schema *schema;
	/* Optional, in the place of 'schema'. The caller deletes the result. */
	cJSON *(*encode)(const struct uf_entry *entry);
	const struct uf_column *columns;
	/* Adds a cell for each column. */
	void (*add_row)(struct uf_table *table, const struct uf_entry *entry);
	bool either_end;  /* A DEVICE may be the peer. */
	bool from_probe;  /* It says why devices were not read. */
	bool from_opensm; /* Nothing else knows these. */
	/* Optional. Prints the chosen entries in another way. */
	int (*print)(struct uf_cli *cli, struct uf_entries entries);
};

/* Prints the entries that the arguments and flags choose. */
int uf_catalog_run(struct uf_cli *cli, const struct uf_catalog *catalog);

/* Adds a cell, which is empty if the state is not known. */
void uf_table_add_state(struct uf_table *table, const struct uf_entry *entry);
