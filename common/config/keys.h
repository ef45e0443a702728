/* The keys of the config file, as a table. Only common/config uses this. */
#pragma once

#include "common/config/config.h"

/* What the file says, before its parts are checked against each other. */
struct uf_draft {
	struct uf_config config; /* First, so that freeing the config frees the draft. */
	struct uf_cluster_config kubernetes;
};

/* A value on its way into a field. */
struct uf_setting {
	const char *text; /* Trimmed, and in 'arena'. */
	void *field;
	struct uf_arena *arena;
	const char *file; /* What relative paths start from, or NULL to leave them. */
	struct uf_error *err;
};

struct uf_key {
	const char *path; /* Such as "leader.dryRun". NULL ends a table. */
	size_t offset, size;
	int (*read)(const struct uf_setting *setting);
	const char *joiner; /* If set, a YAML list is accepted too, and joined with this. */
	bool reads_empty;   /* Otherwise "" stands for the default. */
};

enum { UF_KEY_LIMIT = 160 }; /* Of rows in a table. */

/* Of a struct uf_draft, and of a struct uf_cluster_config. The key "clusters" has no 'read'. */
extern const struct uf_key uf_config_keys[], uf_cluster_keys[];

extern const struct uf_draft uf_default_draft;

/* telemetry-keys.c has these. */
typedef int uf_key_reader(const struct uf_setting *setting);
uf_key_reader uf_read_count, uf_read_alarm_limit, uf_read_window, uf_read_interval,
	uf_read_severity, uf_read_detail, uf_read_url, uf_read_facility, uf_read_word,
	uf_read_secret_name;

/* Returns the row for 'path', or NULL. */
const struct uf_key *uf_key_find(const struct uf_key *keys, const char *path);

/* Whether some key lies below 'path'. */
bool uf_key_is_section(const struct uf_key *keys, const char *path);

/* Says that 'path' is unknown, and which key or section it is most like. Returns -EINVAL. */
int uf_key_unknown(const struct uf_key *keys, const char *path, struct uf_error *err);
