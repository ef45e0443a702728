#include "contrib/cli/ui/invocation.h"

#include <string.h>

#include "common/base/text.h"

void uf_invocation_add_flag(struct uf_invocation *call, const char *name, const char *value)
{
	if (uf_or(value, NULL))
		uf_strings_add(call->arena, &call->flags,
			       uf_sprintf(call->arena, "%s=%s", name, value));
}

static void add_all(struct uf_arena *arena, struct uf_strings *words, struct uf_strings more)
{
	UF_EACH (word, more)
		uf_strings_add(arena, words, *word);
}

char **uf_invocation_argv(const struct uf_invocation *call, const char *path)
{
	struct uf_strings words = { 0 };

	uf_strings_add(call->arena, &words, path);
	uf_strings_add(call->arena, &words, call->command);
	add_all(call->arena, &words, call->flags);
	add_all(call->arena, &words, call->own_flags);
	uf_strings_add(call->arena, &words, "--");
	add_all(call->arena, &words, call->arguments);
	UF_APPEND(call->arena, &words, NULL);
	return call->arena->failed ? NULL : (char **)words.items;
}

static void add_quoted_flags(struct uf_arena *arena, struct uf_strings *words,
			     struct uf_strings flags)
{
	UF_EACH (flag, flags) {
		const char *value = strchr(*flag, '=');

		uf_strings_add(arena, words,
			       value ? uf_sprintf(arena, "%.*s=%s", (int)(value - *flag), *flag,
						  uf_or(uf_shell_word(arena, value + 1), ""))
				     : *flag);
	}
}

const char *uf_invocation_line(const struct uf_invocation *call, const char *program)
{
	struct uf_strings words = { 0 }, flags = { 0 }, arguments = { 0 };
	struct uf_arena *arena = call->arena;
	bool dashed = false;

	add_quoted_flags(arena, &flags, call->flags);
	add_quoted_flags(arena, &flags, call->shown_flags);
	UF_EACH (argument, call->arguments) {
		dashed |= **argument == '-';
		uf_strings_add(arena, &arguments, uf_shell_word(arena, *argument));
	}
	uf_strings_add(arena, &words, program);
	uf_strings_add(arena, &words, call->command);
	add_all(arena, &words, dashed ? flags : arguments);
	uf_strings_add(arena, &words, dashed ? "--" : NULL);
	add_all(arena, &words, dashed ? arguments : flags);
	return uf_strings_join(arena, words, " ");
}
