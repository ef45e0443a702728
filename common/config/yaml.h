/* A YAML or JSON document as a tree in an arena, with a line number on every node. Aliases and
 * merge keys are resolved. The limits count what aliases expand to, so a walk may recurse. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

enum {
	UF_YAML_SIZE_LIMIT = 4 << 20,
	UF_YAML_DEPTH_LIMIT = 32,
	UF_YAML_NODE_LIMIT = 100000,
	UF_YAML_DIRECTIVE_LIMIT = 100,
};

enum uf_yaml_type { UF_YAML_NULL, UF_YAML_SCALAR, UF_YAML_LIST, UF_YAML_MAP };

struct uf_yaml_entry {
	const char *key; /* Unique in a map, and NULL in a list. */
	size_t line;
	const struct uf_yaml *value;
};
struct uf_yaml_entries UF_LIST(struct uf_yaml_entry);

struct uf_yaml {
	enum uf_yaml_type type;
	size_t line;	  /* From 1. */
	const char *text; /* Of a scalar, and else NULL. */
	bool quoted;
	struct uf_yaml_entries entries;
	size_t nodes, bytes, depth; /* Of the tree from here down. */
};

/* Text with no document gives a null node. An error starts with "NAME:LINE: ". */
int uf_yaml_parse(struct uf_arena *arena, const char *name, const char *text,
		  const struct uf_yaml **root, struct uf_error *err);

/* Returns NULL if 'map' is NULL or no map, or if the key is absent or null. */
const struct uf_yaml *uf_yaml_get(const struct uf_yaml *map, const char *key);

/* Fails unless 'node' is of 'type' or null. The error says what was found, and quotes nothing. */
int uf_yaml_expect(const struct uf_yaml *node, enum uf_yaml_type type, struct uf_error *err);
