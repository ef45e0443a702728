#include "common/report/secrets.h"

#include <byteswap.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* Anything less is found in every text, and is known only by the name beside it. */
enum { SHORTEST = 4, LEAST_KEY = 0x10000, SHORTEST_IN_URL = 12 };

static bool ends_in(const char *name, size_t length, const char *ending)
{
	size_t n = strlen(ending);

	return length >= n && !strncasecmp(name + length - n, ending, n);
}

bool uf_name_is_secret(const char *name, size_t length)
{
	static const char *const endings[] = { "key",	     "key-data", "password",
					       "passphrase", "passwd",	 "secret",
					       "community",  "token",	 "_seed" };
	static const char *const harmless[] = { "pkey",	 "p_key",    "qkey",
						"q_key", "labelKey", "nodeTopoZoneLabelKey" };

	for (size_t i = 0; i < UF_COUNT(harmless); i++) {
		size_t n = strlen(harmless[i]);

		if (ends_in(name, length, harmless[i]) &&
		    (length == n || !isalpha((unsigned char)name[length - n - 1])))
			return false;
	}
	for (size_t i = 0; i < UF_COUNT(endings); i++)
		if (ends_in(name, length, endings[i]))
			return true;
	return false;
}

static void add(struct uf_secrets *secrets, const char *text)
{
	if (text && strlen(text) >= SHORTEST && !uf_strings_have(secrets->texts, text))
		uf_strings_add(secrets->arena, &secrets->texts, text);
}

/* OpenSM logs some keys in the byte order of the wire. */
static void add_key(struct uf_secrets *secrets, uint64_t key)
{
	struct uf_arena *arena = secrets->arena;

	for (int i = 0; i < 2; i++, key = bswap_64(key)) {
		add(secrets, uf_sprintf(arena, "%016" PRIx64, key));
		add(secrets, uf_sprintf(arena, "0x%" PRIx64, key));
		add(secrets, uf_sprintf(arena, "%" PRIx64, key));
		add(secrets, uf_sprintf(arena, "%" PRIu64, key));
	}
}

static const char *as_in_json(struct uf_arena *arena, const char *text)
{
	char *escaped = uf_alloc(arena, strlen(text) + 1, 2);

	for (char *end = escaped; end && *text; *end++ = *text++)
		if (*text == '"' || *text == '\\')
			*end++ = '\\';
	return escaped;
}

void uf_secrets_add(struct uf_secrets *secrets, const char *text)
{
	char *copy = uf_strdup(secrets->arena, text), *end;

	if (!copy)
		return;
	copy = uf_trim(copy);

	uint64_t key = strtoull(copy, &end, 0);

	if (isdigit((unsigned char)*copy) && !*end) {
		if (key >= LEAST_KEY && key != UINT64_MAX)
			add_key(secrets, key);
		else if (key < LEAST_KEY && uf_after(copy, "0x"))
			return;
	}
	if (uf_same(copy, "public") || uf_same(copy, "(null)")) /* SNMP's and OpenSM's defaults */
		return;
	add(secrets, copy);
	add(secrets, as_in_json(secrets->arena, copy));
}

void uf_secrets_add_url(struct uf_secrets *secrets, const char *url)
{
	struct uf_arena *arena = secrets->arena;

	if (!url)
		return;

	const char *scheme_end = strstr(url, "://");
	const char *host = scheme_end ? scheme_end + strlen("://") : url, *at = strrchr(host, '@');

	if (at) {
		const char *login = uf_strndup(arena, host, at - host) ?: "";

		uf_secrets_add(secrets, strchr(login, ':') ? strchr(login, ':') + 1 : login);
	}

	const char *path = host + strcspn(host, "/?#");
	struct uf_strings parts = uf_strings_split(arena, path, "/?#&=");

	if (strlen(path) >= SHORTEST_IN_URL)
		uf_secrets_add(secrets, path + 1);
	UF_EACH (part, parts)
		if (strlen(*part) >= SHORTEST_IN_URL)
			uf_secrets_add(secrets, *part);
}

void uf_secrets_add_words(struct uf_secrets *secrets, struct uf_strings words)
{
	for (size_t i = 0; i < words.n; i++) {
		const char *word = words.items[i],
			   *next = i + 1 < words.n ? words.items[i + 1] : "";
		size_t length = strcspn(word, "=");

		if (!uf_name_is_secret(word, length))
			continue;
		if (word[length])
			uf_secrets_add(secrets, word + length + 1);
		else if (*word == '-' && *next != '-')
			uf_secrets_add(secrets, next);
	}
}

static char *unquoted(char *value)
{
	char *end = *value == '"' || *value == '\'' ? strrchr(value + 1, *value) : NULL;

	if (!end)
		return value;
	*end = '\0';
	return value + 1;
}

void uf_secrets_add_conf(struct uf_secrets *secrets, const char *text)
{
	struct uf_strings lines = uf_strings_split(secrets->arena, text ?: "", "\r\n");

	UF_EACH (line, lines) {
		const char *name = *line + strspn(*line, "# \t");
		size_t length = strcspn(name, " \t");
		char *value = uf_strdup(secrets->arena, name + length);
		struct uf_strings words = uf_strings_split(secrets->arena, name + length, " \t#");

		uf_secrets_add_words(secrets, words);
		if (uf_after(name, "event_plugin_options")) /* OpenSM prints them when it starts. */
			uf_secrets_add(secrets, value);
		/* A comment may be an old setting, or a sentence about one. */
		if (!value || !words.n || !uf_name_is_secret(name, length) ||
		    (**line == '#' && words.n > 1))
			continue;
		uf_secrets_add(secrets, unquoted(uf_trim(value)));
		if (isdigit((unsigned char)**words.items))
			uf_secrets_add(secrets, *words.items);
	}
}
