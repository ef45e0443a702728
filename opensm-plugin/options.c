#include "opensm-plugin/options.h"

#include <string.h>

#include "common/base/text.h"

#define BLANKS " \t\r\n"
#define OPTION "--unifabric-config"

/* Returns the value that starts at '*at', which quotes may surround, and moves past it. */
static const char *take_value(struct uf_arena *arena, const char **at)
{
	bool quoted = **at == '"' || **at == '\'';
	const char *start = *at + quoted;
	size_t length = strcspn(start, quoted ? (char[]){ **at, '\0' } : BLANKS);

	*at = start + length + (quoted && start[length]);
	return uf_strndup(arena, start, length);
}

int uf_options_config_path(struct uf_arena *arena, const char *options, const char **path,
			   struct uf_error *err)
{
	*path = NULL;
	for (const char *at = uf_or(options, ""); *(at += strspn(at, BLANKS));) {
		const char *word = at, *rest = uf_after(word, OPTION);

		at += strcspn(at, BLANKS);
		if (!uf_after(word, "--unifabric"))
			continue;
		if (!rest || (rest != at && *rest != '='))
			return uf_fail(err, -EINVAL,
				       "unknown option %.*s: expected " OPTION "=FILE",
				       (int)(at - word), word);
		at = *rest == '=' ? rest + 1 : rest + strspn(rest, BLANKS);
		*path = take_value(arena, &at);
		if (!*path)
			return uf_no_memory(err);
		if (!**path || uf_after(*path, "--"))
			return uf_fail(err, -EINVAL, OPTION " needs a file");
	}
	return 0;
}
