#include "common/config/config.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/keys.h"
#include "common/config/yaml.h"

enum { CLUSTER_LIMIT = 32 };

struct loader {
	struct uf_draft *draft;
	struct uf_arena scratch; /* Holds the YAML. */
	const char *name, *file; /* 'file' is NULL for text that has no folder. */
	struct uf_error *err;
};

/* A struct that is being filled from a table of keys. */
struct target {
	const struct uf_key *keys;
	void *object;
	struct given {
		size_t line; /* 0 until the key is set. */
		const char *text;
	} given[UF_KEY_LIMIT];
};

static int blame(struct loader *l, int rc, size_t line, const char *path)
{
	if (!*path)
		return uf_wrap(l->err, rc, "%s:%zu", l->name, line);
	return uf_wrap(l->err, rc, "%s:%zu: %s", l->name, line, path);
}

/* DaoCloud's Unifabric keeps rdmaNeighbor under these, and its users' files are to work. */
static bool is_wrapper(const char *path)
{
	return uf_same(path, "features") || uf_same(path, "agent") || uf_same(path, "agent.config");
}

static const char *unwrap(const char *path)
{
	const char *rest = uf_or(uf_after(path, "features."), uf_after(path, "agent.config."));

	return rest && uf_after(rest, "rdmaNeighbor") ? rest : path;
}

/* Sets '*text' to a trimmed copy of a scalar, or of a list of them that 'key' lets be joined. */
static int text_of(struct loader *l, const struct uf_key *key, const struct uf_yaml *value,
		   char **text)
{
	struct uf_arena *arena = &l->draft->config.arena;
	struct uf_strings parts = { 0 };

	if (value->type != UF_YAML_LIST || !key->joiner) {
		if (uf_yaml_expect(value, UF_YAML_SCALAR, l->err) < 0)
			return -EINVAL;
		uf_strings_add(&l->scratch, &parts, value->text);
	}
	UF_EACH (item, value->entries) {
		if (uf_yaml_expect(item->value, UF_YAML_SCALAR, l->err) < 0)
			return -EINVAL;
		uf_strings_add(&l->scratch, &parts, item->value->text);
	}
	*text = uf_strings_join(arena, parts, uf_or(key->joiner, ""));
	if (!*text)
		return uf_no_memory(l->err);
	*text = uf_trim(*text);
	return 0;
}

static int read_value(struct loader *l, struct target *target, const struct uf_key *key,
		      const struct uf_yaml_entry *entry)
{
	struct given *given = &target->given[key - target->keys];
	void *field = (char *)target->object + key->offset;
	void *before = uf_alloc(&l->scratch, 1, key->size);
	char *text;
	int rc = before ? text_of(l, key, entry->value, &text) : uf_no_memory(l->err);

	if (rc < 0 || (!*text && !key->reads_empty) || (given->line && uf_same(given->text, text)))
		return rc;
	memcpy(before, field, key->size);
	rc = key->read(
		&(struct uf_setting){ text, field, &l->draft->config.arena, l->file, l->err });
	if (rc < 0)
		return rc;
	/* The texts differ, but 1m is still 60s. */
	if (given->line && memcmp(before, field, key->size))
		return uf_fail(l->err, -EINVAL, "\"%.80s\" differs from \"%.80s\" on line %zu",
			       text, given->text, given->line);
	*given = (struct given){ entry->line, text };
	return 0;
}

static int read_section(struct loader *l, struct target *target, const char *section,
			const struct uf_yaml *map);

static int read_cluster(struct loader *l, const struct uf_yaml_entry *item)
{
	struct uf_config *config = &l->draft->config;
	struct uf_cluster_config cluster = { 0 };
	struct target target = { .keys = uf_cluster_keys, .object = &cluster };
	int rc = read_section(l, &target, "", item->value);

	if (rc < 0)
		return rc;
	if (!cluster.name)
		rc = uf_fail(l->err, -EINVAL, "this cluster has no name");
	else if (config->clusters.n == CLUSTER_LIMIT)
		rc = uf_fail(l->err, -E2BIG, "more than the limit of %d clusters", CLUSTER_LIMIT);
	UF_EACH (other, config->clusters)
		if (uf_same(other->name, cluster.name))
			rc = uf_fail(l->err, -EINVAL, "two clusters are named %s", cluster.name);
	if (rc < 0)
		return blame(l, rc, item->line, "clusters");
	UF_APPEND(&config->arena, &config->clusters, cluster);
	return 0;
}

static int read_clusters(struct loader *l, const struct uf_yaml_entry *entry)
{
	if (uf_yaml_expect(entry->value, UF_YAML_LIST, l->err) < 0)
		return blame(l, -EINVAL, entry->line, entry->key);
	UF_EACH (item, entry->value->entries) {
		int rc = read_cluster(l, item);

		if (rc < 0)
			return rc;
	}
	return 0;
}

static int read_entry(struct loader *l, struct target *target, const char *section,
		      const struct uf_yaml_entry *entry)
{
	const char *path =
		uf_sprintf(&l->scratch, "%s%s%.200s", section, *section ? "." : "", entry->key);

	if (!path)
		return uf_no_memory(l->err);
	if (target->keys == uf_config_keys)
		path = unwrap(path);
	if (uf_key_is_section(target->keys, path) ||
	    (target->keys == uf_config_keys && is_wrapper(path)))
		return read_section(l, target, path, entry->value);

	const struct uf_key *key = uf_key_find(target->keys, path);

	if (!key)
		return blame(l, uf_key_unknown(target->keys, path, l->err), entry->line, "");
	if (!key->read)
		return read_clusters(l, entry);
	if (entry->value->type == UF_YAML_NULL)
		return 0;

	int rc = read_value(l, target, key, entry);

	return rc < 0 ? blame(l, rc, entry->line, path) : 0;
}

static int read_section(struct loader *l, struct target *target, const char *section,
			const struct uf_yaml *map)
{
	if (uf_yaml_expect(map, UF_YAML_MAP, l->err) < 0)
		return blame(l, -EINVAL, map->line, section);
	UF_EACH (entry, map->entries) {
		int rc = read_entry(l, target, section, entry);

		if (rc < 0)
			return rc;
	}
	return 0;
}

static int settle_clusters(struct loader *l, const struct target *target)
{
	static const char *const rivals[] = { "kubernetes.kubeconfig", "infiniband.kubeconfig" };
	struct uf_config *config = &l->draft->config;

	for (size_t i = 0; config->clusters.n && i < UF_COUNT(rivals); i++) {
		size_t line =
			target->given[uf_key_find(target->keys, rivals[i]) - target->keys].line;

		if (line) {
			uf_error_set(l->err, "cannot be set together with clusters, each of which "
					     "has its own kubeconfig");
			return blame(l, -EINVAL, line, rivals[i]);
		}
	}
	if (!config->clusters.n)
		UF_APPEND(&config->arena, &config->clusters, l->draft->kubernetes);
	UF_EACH (cluster, config->clusters)
		cluster->namespace = uf_or(cluster->namespace, l->draft->kubernetes.namespace);
	return 0;
}

static int load(const char *name, const char *file, const char *text,
		const struct uf_derive_config *derive, struct uf_config **config,
		struct uf_error *err)
{
	struct loader l = {
		.draft = malloc(sizeof(*l.draft)), .name = name, .file = file, .err = err
	};
	struct target target = { .keys = uf_config_keys, .object = l.draft };
	const struct uf_yaml *root;
	int rc;

	*config = NULL;
	if (!l.draft)
		return uf_no_memory(err);
	*l.draft = uf_default_draft;
	l.draft->config.derive = *derive;
	if (!(rc = uf_yaml_parse(&l.scratch, name, text, &root, err)) &&
	    !(rc = read_section(&l, &target, "", root)))
		rc = settle_clusters(&l, &target);
	if (l.scratch.failed || l.draft->config.arena.failed)
		rc = uf_no_memory(err);
	uf_arena_free(&l.scratch);
	if (rc < 0)
		uf_config_free(&l.draft->config);
	else
		*config = &l.draft->config;
	return rc;
}

int uf_config_parse(const char *name, const char *text, struct uf_config **config,
		    struct uf_error *err)
{
	return load(name, NULL, text, &uf_default_draft.config.derive, config, err);
}

int uf_config_load(const char *path, struct uf_config **config, struct uf_error *err)
{
	const char *file = path ? path : UF_CONFIG_PATH;
	char *text;
	int rc = uf_file_read(file, UF_YAML_SIZE_LIMIT, &text, err);

	*config = NULL;
	if (rc == -ENOENT && !path)
		return uf_config_parse(file, "", config, err);
	if (rc < 0)
		return rc;
	rc = load(uf_file_name(file), file, text, &uf_default_draft.config.derive, config, err);
	free(text);
	return rc;
}

int uf_config_override_derive(struct uf_arena *arena, const char *name, const char *text,
			      struct uf_derive_config *settings, struct uf_error *err)
{
	struct uf_config *config;
	int rc = load(name, NULL, text, settings, &config, err);

	if (rc < 0)
		return rc;

	struct uf_derive_config result = config->derive;
	const char **namespaces = &result.maintenance.ignored_namespaces;

	if (result.label_key != settings->label_key)
		result.label_key = uf_strdup(arena, result.label_key);
	if (*namespaces != settings->maintenance.ignored_namespaces)
		*namespaces = uf_strdup(arena, *namespaces);
	if (arena->failed)
		rc = uf_no_memory(err);
	else
		*settings = result;
	uf_config_free(config);
	return rc;
}

void uf_config_free(struct uf_config *config)
{
	if (!config)
		return;
	if (config->infiniband.host_pattern)
		regfree((regex_t *)config->infiniband.host_pattern);
	uf_arena_free(&config->arena);
	free(config);
}

enum uf_nic_role uf_classify(const struct uf_config *config, const struct uf_nic_traits *nic,
			     bool storage_host)
{
	if (uf_filter_matches(&config->storage_filter, nic))
		return UF_NIC_STORAGE;
	if (storage_host)
		return config->storage_filter.n ? UF_NIC_IGNORED : UF_NIC_STORAGE;
	if (config->gpu_filter.n && !uf_filter_matches(&config->gpu_filter, nic))
		return UF_NIC_IGNORED;
	return UF_NIC_COMPUTE;
}
