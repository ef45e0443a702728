#include "common/infiniband/map-draft.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/text.h"

enum { LINE_LIMIT = 254, NAME_LIMIT = LINE_LIMIT - sizeof("0x0123456789abcdef \"\"") + 1 };

/* How much of 'text' fits in 'limit' bytes, without half a UTF-8 character. */
static int fitting(const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);

	while (length > limit - 3 && (text[length] & 0xc0) == 0x80)
		length--;
	return (int)length;
}

static void add_comment(struct uf_arena *arena, struct uf_map_lines *draft, const char *prefix,
			const char *text)
{
	for (int length; text && *text; text += length, prefix = "# ") {
		length = fitting(text, LINE_LIMIT - strlen(prefix));

		char *line = uf_sprintf(arena, "%s%.*s", prefix, length, text);

		if (line)
			UF_APPEND(arena, draft, { .text = uf_trim(line) });
	}
}

static void add_blank(struct uf_arena *arena, struct uf_map_lines *draft)
{
	if (draft->n && *draft->items[draft->n - 1].text)
		UF_APPEND(arena, draft, { .text = "" });
}

void uf_map_draft_add_heading(struct uf_arena *arena, struct uf_map_lines *draft, const char *text)
{
	add_blank(arena, draft);
	add_comment(arena, draft, "# ", text);
}

/* Returns what OpenSM can hold of 'name'. */
static const char *fit_name(struct uf_arena *arena, const char *name)
{
	char *fit = uf_strndup(arena, name, fitting(name, NAME_LIMIT));

	for (char *at = fit; at && (at = strpbrk(at, "\"#"));)
		*at = *at == '"' ? '\'' : '-';
	return fit ? uf_trim(fit) : "";
}

void uf_map_draft_add_name(struct uf_arena *arena, struct uf_map_lines *draft, uint64_t guid,
			   const char *name)
{
	const char *fit = fit_name(arena, name);
	const char *text = uf_sprintf(arena, "%s \"%s\"", uf_guid_text(guid).text, fit);

	if (text)
		UF_APPEND(arena, draft, { .text = text, .name = fit, .guid = guid });
}

/* This follows parse_node_map() in OpenSM's complib. */
static bool opensm_agrees(struct uf_arena *arena, const struct uf_map_line *line)
{
	char *rest;

	if (!line->name || strlen(line->text) > LINE_LIMIT ||
	    strtoull(line->text, &rest, 0) != line->guid || rest == line->text ||
	    !isblank((unsigned char)*rest))
		return false;
	rest += strspn(rest, " \t");
	rest += strspn(rest, "\"#");
	return uf_same(uf_text_clean(arena, uf_strndup(arena, rest, strcspn(rest, "\"#"))),
		       line->name);
}

static void add_line(struct uf_arena *arena, struct uf_map_lines *draft,
		     const struct uf_map_line *line)
{
	if (opensm_agrees(arena, line)) {
		UF_APPEND(arena, draft, *line);
	} else if (line->name) {
		if (line->extra || !uf_same(fit_name(arena, line->name), line->name))
			add_comment(arena, draft, "# Was: ", line->text);
		else
			add_comment(arena, draft, "", strchr(line->text, '#'));
		uf_map_draft_add_name(arena, draft, line->guid, line->name);
	} else if (line->bad) {
		add_comment(arena, draft, "# Bad line: ", line->text);
	} else {
		add_comment(arena, draft, *line->text == '#' ? "" : "# ", line->text);
	}
}

struct merger {
	struct uf_arena *arena;
	const char *file;
	struct uf_guid_map *names; /* What the draft had before. */
	struct uf_map texts;
};

/* Returns what 'line' becomes in the draft, which may have that already from an earlier run. */
static struct uf_map_lines rewrite(struct merger *merger, const struct uf_map_line *line)
{
	struct uf_arena *arena = merger->arena;
	const struct uf_guid_name *known =
		line->name ? uf_guid_map_find(merger->names, line->guid) : NULL;
	struct uf_map_lines lines = { 0 };

	add_line(arena, &lines, line);
	if (!known || !lines.n || uf_map_find(&merger->texts, lines.items[lines.n - 1].text))
		return lines;
	lines.n = 0;
	if (uf_same(known->name, line->name) && !line->extra) {
		add_comment(arena, &lines, "", strchr(line->text, '#'));
		return lines;
	}
	if (!uf_same(known->name, line->name))
		uf_log(UF_LOG_WARNING, "%s:%zu: %s keeps the name \"%s\", so \"%s\" is a comment",
		       merger->file, line->number, uf_guid_text(line->guid).text, known->name,
		       line->name);
	add_comment(arena, &lines, "# Also: ", line->text);
	return lines;
}

void uf_map_draft_merge(struct uf_arena *arena, struct uf_map_lines *draft, const char *file,
			struct uf_map_lines lines)
{
	struct merger merger = { arena, file, .names = uf_name_map_of(*draft) };
	size_t last = 0;

	arena->failed |= !merger.names;
	UF_EACH (line, *draft)
		uf_map_set(arena, &merger.texts, line->text, NULL);
	UF_EACH (line, lines) {
		struct uf_map_lines rewritten = rewrite(&merger, line);
		bool apart = !last || line->number > last + 1;

		UF_EACH (each, rewritten) {
			if (uf_map_find(&merger.texts, each->text))
				continue;
			if (apart)
				add_blank(arena, draft);
			apart = false;
			UF_APPEND(arena, draft, *each);
		}
		last = line->number;
	}
	uf_map_clear(&merger.texts, NULL);
	uf_guid_map_free(merger.names);
}

const char *uf_map_draft_text(struct uf_arena *arena, struct uf_map_lines draft)
{
	size_t size = 1;

	UF_EACH (line, draft)
		size += strlen(line->text) + 1;

	char *text = uf_alloc(arena, size, 1), *end = text;

	for (size_t i = 0; text && i < draft.n; i++)
		end = stpcpy(stpcpy(end, draft.items[i].text), "\n");
	return text;
}
