/* The topology in other programs' formats. A format is one file, and one row of the table in
 * export.c. The same resources give the same output, whatever the order of the hosts. */
#pragma once

#include <cJSON.h>
#include <stdio.h>

#include "common/base/error.h"
#include "common/model/names.h"
#include "common/schedule/tree.h"

struct uf_block_sizes UF_LIST(size_t);

struct uf_export {
	/* The caller sets these and zeroes the rest. */
	struct uf_arena *arena;
	struct uf_host_refs hosts;
	struct uf_switches switches; /* In the order of uf_meta_compare(). */
	struct uf_map spellings;     /* If 'hosts' were chosen by name, what each was called. */
	bool scanned;		     /* There is no cluster to say which hosts are Nodes. */
	bool wide;		     /* Nothing is summed up. */
	bool nvlink;		     /* Blocks are NVLink domains, not groups. */
	struct uf_block_sizes block_sizes; /* If empty, they are chosen. */
	FILE *out;			   /* For the formats that are text. */

	struct uf_tree tree;
	struct uf_name_index names; /* Of 'hosts', while a writer runs. */
	cJSON *document;	    /* For the others. The caller deletes it. */
	struct uf_strings warnings; /* In 'arena'. */
	struct uf_error err;
};

enum uf_export_trait {
	UF_EXPORT_HOSTS = 1 << 0,    /* It reads the hosts. */
	UF_EXPORT_SWITCHES = 1 << 1, /* It draws the switches, and so can do without a tree. */
	UF_EXPORT_BLOCKS = 1 << 2,
	UF_EXPORT_DOCUMENT = 1 << 3, /* It fills 'document', an array, and not 'out'. */
	UF_EXPORT_OBJECTS = 1 << 4,  /* The array's items are Kubernetes objects. */
};

struct uf_exporter {
	const char *name;
	unsigned traits;
	int (*write)(struct uf_export *export);
};

/* Ends with a row that has no name. */
extern const struct uf_exporter uf_exporters[];

/* Returns 0, -ENOMEM, or -EINVAL if there is nothing that the format's reader could use. */
int uf_export_run(const struct uf_exporter *exporter, struct uf_export *export);

/* Reads a list such as "16,64", and holds it to Slurm's rules. */
int uf_block_sizes_parse(struct uf_arena *arena, const char *text, struct uf_block_sizes *sizes,
			 struct uf_error *err);
