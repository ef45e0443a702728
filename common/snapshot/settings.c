#include "common/snapshot/settings.h"

#include <fnmatch.h>
#include <string.h>

#include "common/base/text.h"
#include "common/config/yaml.h"

static bool matches(const char *path, const char *pattern)
{
	return fnmatch(pattern, path, FNM_CASEFOLD) != FNM_NOMATCH;
}

/* The config has not been checked, so a secret may stand under a key that we do not have. */
static bool is_secret(const char *path)
{
	static const char *const patterns[] = { "*community*", "*token", "*password*", "*secret",
						"*authorization" };

	for (size_t i = 0; i < UF_COUNT(patterns); i++)
		if (matches(path, patterns[i]))
			return true;
	return false;
}

/* A webhook's path is often its secret, and so is what comes before an '@'. */
static const char *without_secret(struct uf_arena *arena, const char *path, const char *value)
{
	if (is_secret(path))
		return UF_REMOVED;
	if (!matches(path, "*url") && !matches(value, "http*://*"))
		return value;

	const char *scheme_end = strstr(value, "://");

	if (!scheme_end)
		return UF_REMOVED;

	const char *host = scheme_end + strlen("://"), *at = strrchr(host, '@');
	int scheme_length = host - value;

	if (at && strcspn(host, "/?#") < (size_t)(at - host))
		return uf_sprintf(arena, "%.*s" UF_REMOVED, scheme_length, value);
	host = at ? at + 1 : host;

	int length = strcspn(host, "/?#");

	return uf_sprintf(arena, "%.*s%.*s%s", scheme_length, value, length, host,
			  host[length] && host[length + 1] ? "/" UF_REMOVED : "");
}

static void flatten(struct uf_arena *arena, const char *path, const struct uf_yaml *node,
		    struct uf_pairs *settings)
{
	if (!path)
		return;
	if (node->type == UF_YAML_SCALAR && *node->text)
		UF_APPEND(arena, settings,
			  { path, uf_text_clean(arena, without_secret(arena, path, node->text)) });
	UF_EACH (entry, node->entries)
		flatten(arena,
			entry->key
				? uf_sprintf(arena, "%s%s%s", path, *path ? "." : "",
					     uf_or(uf_text_clean(arena, entry->key), ""))
				: uf_sprintf(arena, "%s[%td]", path, entry - node->entries.items),
			entry->value, settings);
}

int uf_settings_flatten(struct uf_arena *arena, const char *name, const char *text,
			struct uf_pairs *settings, struct uf_error *err)
{
	const struct uf_yaml *root;
	int rc = uf_yaml_parse(arena, name, text, &root, err);

	if (rc < 0)
		return rc;
	if (uf_yaml_expect(root, UF_YAML_MAP, err) < 0)
		return uf_wrap(err, -EINVAL, "%s", name);
	flatten(arena, "", root, settings);
	return arena->failed ? uf_no_memory(err) : 0;
}
