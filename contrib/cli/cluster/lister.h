/* What the commands that list one kind of resource have in common. */
#pragma once

#include "common/derive/health.h"
#include "contrib/cli/cluster/standing.h"
#include "contrib/cli/output/table.h"

struct uf_objects UF_LIST(const void *);

struct uf_lister {
	const struct uf_kind *kind;
	const char *noun;
	const struct uf_column *columns;
	const char *const *newer; /* As in a table. */
	/* Adds a cell for each column. */
	void (*add_row)(struct uf_table *table, const struct uf_inventory *inventory,
			const void *object);
	/* Optional. Orders the rows, given pointers to the items of a 'struct uf_objects'. */
	uf_compare *compare;
	bool ranked; /* JSON and YAML have that order too. */
	/* Optional. Whether to show an object. */
	bool (*keeps)(const void *context, const void *object);
	const void *context;
	/* Optional. Prints more below the wide table. */
	void (*print_more)(struct uf_arena *arena, struct uf_objects objects);
	/* Optional. Logs what the narrow table leaves out. */
	void (*hint)(struct uf_arena *arena, struct uf_objects objects);
	/* What to say of an empty list. */
	const char *none_in_cluster, *none_in_scan;
};

/* Prints the objects that the arguments name, or all. */
int uf_lister_run(struct uf_cli *cli, const struct uf_lister *lister);

/* Appends the objects of 'kind' that 'names' name. Messages call one a 'noun'. */
int uf_lister_select(struct uf_cli *cli, struct uf_inventory *inventory, const struct uf_kind *kind,
		     const char *noun, struct uf_strings names, struct uf_objects *chosen);

/* Adds the cell of a STATUS column. What is stale is never shown as 'fine'. */
void uf_table_add_status(struct uf_table *table, const char *fine, const char *fault, bool stale);
