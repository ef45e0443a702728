/* The tree is built from libyaml's events. Its own loader has no limits, and takes quadratic time
 * over deep nesting and over anchors. */
#include "common/config/yaml.h"

#include <string.h>
#include <yaml.h>

#include "common/base/map.h"
#include "common/base/text.h"

#define CORE_TAG "tag:yaml.org,2002:"

struct reader {
	struct uf_arena *arena;
	const char *text;
	yaml_parser_t parser;
	yaml_event_t event;
	struct uf_map anchors;
	size_t nodes, bytes;
	size_t line; /* What an error is about. */
	struct uf_error *err;
};

/* Returns the start of the line after that of 'text', or the end. */
static const char *next_line(const char *text)
{
	text += strcspn(text, "\r\n");
	return text + (uf_after(text, "\r\n") ? 2 : *text != '\0');
}

static bool is_indented_by_tab(const char *text, size_t line)
{
	while (--line)
		text = next_line(text);
	return text[strspn(text, " ")] == '\t';
}

static size_t line_of(const char *text, const char *byte)
{
	size_t line = 1;

	while (*(text = next_line(text)) && text <= byte)
		line++;
	return line;
}

static int explain(struct reader *r)
{
	const yaml_parser_t *parser = &r->parser;
	const char *pasted = strstr(r->text, "\u00a0");

	if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
		return uf_no_memory(r->err);
	if (parser->error == YAML_READER_ERROR) {
		r->line = line_of(r->text, r->text + parser->problem_offset);
		return uf_fail(r->err, -EILSEQ, "%s: save the file as plain UTF-8 text",
			       parser->problem);
	}
	r->line = parser->problem_mark.line + 1;
	if (parser->error == YAML_SCANNER_ERROR && is_indented_by_tab(r->text, r->line))
		return uf_fail(r->err, -EINVAL, "the line is indented with a tab: use spaces");
	if (uf_same(parser->context, "while scanning an alias") ||
	    uf_same(parser->context, "while scanning a tag"))
		return uf_fail(r->err, -EINVAL, "put quotes round a value that starts with * or !");
	if (uf_same(parser->context, "while scanning for the next token"))
		return uf_fail(r->err, -EINVAL,
			       "not valid YAML: no key or value can start with a tab, `, @ or %%");
	if (pasted && line_of(r->text, pasted) <= r->line)
		return uf_fail(
			r->err, -EINVAL,
			"not valid YAML: line %zu has a no-break space, which is no space to YAML",
			line_of(r->text, pasted));
	if (!parser->context)
		return uf_fail(r->err, -EINVAL, "not valid YAML: %s", parser->problem);
	return uf_fail(r->err, -EINVAL, "not valid YAML: %s %s that starts on line %zu",
		       parser->problem, parser->context, parser->context_mark.line + 1);
}

static int advance(struct reader *r)
{
	yaml_event_delete(&r->event);
	if (!yaml_parser_parse(&r->parser, &r->event))
		return explain(r);
	r->line = r->event.start_mark.line + 1;
	return 0;
}

/* Counts 'nodes' more, which hold 'bytes' of text, and the deepest of which lies at 'depth'. */
static int spend(struct reader *r, size_t nodes, size_t bytes, size_t depth)
{
	r->nodes += nodes;
	r->bytes += bytes;
	if (r->bytes > UF_YAML_SIZE_LIMIT)
		return uf_fail(r->err, -E2BIG,
			       "larger than the limit of %d KiB, with aliases expanded",
			       UF_YAML_SIZE_LIMIT >> 10);
	if (depth > UF_YAML_DEPTH_LIMIT)
		return uf_fail(r->err, -E2BIG, "nested deeper than the limit of %d levels",
			       UF_YAML_DEPTH_LIMIT);
	if (r->nodes > UF_YAML_NODE_LIMIT)
		return uf_fail(r->err, -E2BIG,
			       "more than the limit of %d keys and values, with aliases expanded",
			       UF_YAML_NODE_LIMIT);
	return 0;
}

static int read_alias(struct reader *r, size_t depth, const struct uf_yaml **node)
{
	const char *anchor = (const char *)r->event.data.alias.anchor;

	*node = uf_map_get(&r->anchors, anchor);
	if (!*node)
		return uf_fail(r->err, -EINVAL,
			       "*%s is an alias with no anchor: if it is text, put quotes round it",
			       anchor);
	return spend(r, (*node)->nodes, (*node)->bytes, depth + (*node)->depth);
}

static int read_scalar(struct reader *r, struct uf_yaml *node)
{
	const char *text = (const char *)r->event.data.scalar.value;
	const char *tag = (const char *)r->event.data.scalar.tag;

	/* An exclusion such as !eth0 would otherwise pass for an empty value with a tag. */
	if (tag && !uf_after(tag, CORE_TAG))
		return uf_fail(r->err, -EINVAL, "put quotes round a value that starts with !");
	if (strlen(text) != r->event.data.scalar.length)
		return uf_fail(r->err, -EINVAL, "a value holds a NUL character");
	node->quoted =
		r->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE || uf_same(tag, YAML_STR_TAG);
	if (!node->quoted && (!*text || !strcmp(text, "~") || !strcasecmp(text, "null")))
		return 0;
	node->type = UF_YAML_SCALAR;
	node->text = uf_strdup(r->arena, text);
	return node->text ? 0 : uf_no_memory(r->err);
}

/* 'keys' holds the node of each key that 'map' has. Those win over the keys of 'source'. */
static int merge_one(struct reader *r, struct uf_yaml *map, struct uf_map *keys,
		     const struct uf_yaml *source)
{
	if (source->type != UF_YAML_MAP) {
		r->line = source->line;
		return uf_fail(r->err, -EINVAL, "<< takes a map or a list of maps");
	}
	UF_EACH (entry, source->entries) {
		if (uf_map_find(keys, entry->key))
			continue;
		if (uf_map_put(keys, entry->key, NULL) < 0)
			return uf_no_memory(r->err);
		UF_APPEND(r->arena, &map->entries, *entry);
	}
	return 0;
}

static int merge(struct reader *r, struct uf_yaml *map, struct uf_map *keys,
		 const struct uf_yaml *sources)
{
	if (sources->type != UF_YAML_LIST)
		return merge_one(r, map, keys, sources);
	UF_EACH (source, sources->entries) {
		int rc = merge_one(r, map, keys, source->value);

		if (rc < 0)
			return rc;
	}
	return 0;
}

static int read_node(struct reader *r, size_t depth, const struct uf_yaml **result);

static int read_child(struct reader *r, struct uf_yaml *parent, size_t depth,
		      const struct uf_yaml **child)
{
	int rc = read_node(r, depth, child);

	if (rc < 0)
		return rc;
	parent->depth = MAX(parent->depth, (*child)->depth + 1);
	return 0;
}

static int read_list(struct reader *r, struct uf_yaml *list, size_t depth)
{
	int rc;

	list->type = UF_YAML_LIST;
	while (!(rc = advance(r)) && r->event.type != YAML_SEQUENCE_END_EVENT) {
		struct uf_yaml_entry entry = { .line = r->line };

		rc = read_child(r, list, depth, &entry.value);
		if (rc < 0)
			break;
		UF_APPEND(r->arena, &list->entries, entry);
	}
	return rc;
}

static int read_key(struct reader *r, struct uf_map *keys, size_t depth, const struct uf_yaml **key)
{
	int rc = read_node(r, depth, key);

	if (rc < 0)
		return rc;
	if (!(*key)->text)
		return uf_fail(r->err, -EINVAL, "a key must be text");

	const struct uf_yaml *first = uf_map_get(keys, (*key)->text);

	if (first)
		return uf_fail(r->err, -EINVAL, "the key \"%s\" is already on line %zu",
			       first->text, first->line);
	return uf_map_put(keys, (*key)->text, (void *)*key) < 0 ? uf_no_memory(r->err) : 0;
}

static int read_map(struct reader *r, struct uf_yaml *map, size_t depth)
{
	const struct uf_yaml *key, *merged = NULL;
	struct uf_map keys = { 0 };
	int rc;

	map->type = UF_YAML_MAP;
	while (!(rc = advance(r)) && r->event.type != YAML_MAPPING_END_EVENT) {
		struct uf_yaml_entry entry = { .line = r->line };

		if ((rc = read_key(r, &keys, depth, &key)) || (rc = advance(r)) ||
		    (rc = read_child(r, map, depth, &entry.value)))
			break;
		entry.key = key->text;
		if (!key->quoted && !strcmp(entry.key, "<<"))
			merged = entry.value;
		else
			UF_APPEND(r->arena, &map->entries, entry);
	}
	if (!rc && merged)
		rc = merge(r, map, &keys, merged);
	uf_map_clear(&keys, NULL);
	return rc;
}

static const char *anchor_of(const yaml_event_t *event)
{
	if (event->type == YAML_SCALAR_EVENT)
		return (const char *)event->data.scalar.anchor;
	if (event->type == YAML_SEQUENCE_START_EVENT)
		return (const char *)event->data.sequence_start.anchor;
	return (const char *)event->data.mapping_start.anchor;
}

/* Reads the node that starts at the current event, below 'depth' others. */
static int read_node(struct reader *r, size_t depth, const struct uf_yaml **result)
{
	if (r->event.type == YAML_ALIAS_EVENT)
		return read_alias(r, depth, result);

	struct uf_yaml *node = UF_NEW(r->arena, struct uf_yaml, 1);
	const char *anchor = uf_strdup(r->arena, anchor_of(&r->event));
	size_t nodes_before = r->nodes, bytes_before = r->bytes;
	bool is_scalar = r->event.type == YAML_SCALAR_EVENT;
	int rc = spend(r, 1, is_scalar ? r->event.data.scalar.length : 0, depth + 1);

	if (rc < 0)
		return rc;
	if (!node || r->arena->failed)
		return uf_no_memory(r->err);
	*node = (struct uf_yaml){ .line = r->line, .depth = 1 };
	*result = node;
	if (is_scalar)
		rc = read_scalar(r, node);
	else if (r->event.type == YAML_SEQUENCE_START_EVENT)
		rc = read_list(r, node, depth + 1);
	else
		rc = read_map(r, node, depth + 1);
	node->nodes = r->nodes - nodes_before;
	node->bytes = r->bytes - bytes_before;
	/* An anchor is known only once its node is whole, so there are no cycles. */
	if (!rc && anchor && uf_map_put(&r->anchors, anchor, node) < 0)
		return uf_no_memory(r->err);
	return rc;
}

/* Empty documents do not count, since templates leave a "---" at either end. */
static int read_stream(struct reader *r, const struct uf_yaml **root)
{
	int rc;

	while (!(rc = advance(r)) && r->event.type != YAML_STREAM_END_EVENT) {
		const struct uf_yaml *document;
		size_t line = r->line;

		if (r->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if ((rc = advance(r)) || (rc = read_node(r, 0, &document)))
			break;
		if (document->type == UF_YAML_NULL)
			continue;
		if ((*root)->type != UF_YAML_NULL) {
			r->line = line;
			return uf_fail(r->err, -EINVAL,
				       "a second YAML document starts here, and only one is read");
		}
		*root = document;
	}
	return rc;
}

/* libyaml compares each with all before it, and gives no event until it has read them all. */
static bool has_too_many_directives(const char *text)
{
	int count = 0;

	for (const char *at = text; count <= UF_YAML_DIRECTIVE_LIMIT && (at = strstr(at, "%TAG"));
	     at++)
		count++;
	return count > UF_YAML_DIRECTIVE_LIMIT;
}

int uf_yaml_parse(struct uf_arena *arena, const char *name, const char *text,
		  const struct uf_yaml **root, struct uf_error *err)
{
	static const struct uf_yaml nothing = { .line = 1 };
	struct reader r = { .arena = arena, .text = text, .line = 1, .err = err };
	size_t length = strlen(text);

	*root = &nothing;
	if (length > UF_YAML_SIZE_LIMIT)
		return uf_fail(err, -EFBIG, "%s: larger than the limit of %d KiB", name,
			       UF_YAML_SIZE_LIMIT >> 10);
	if (has_too_many_directives(text))
		return uf_fail(err, -E2BIG, "%s: more than the limit of %d %%TAG directives", name,
			       UF_YAML_DIRECTIVE_LIMIT);
	if (!yaml_parser_initialize(&r.parser))
		return uf_no_memory(err);
	yaml_parser_set_input_string(&r.parser, (const unsigned char *)text, length);

	int rc = read_stream(&r, root);

	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	uf_map_clear(&r.anchors, NULL);
	if (arena->failed)
		return uf_no_memory(err);
	return rc < 0 ? uf_wrap(err, rc, "%s:%zu", name, r.line) : 0;
}

const struct uf_yaml *uf_yaml_get(const struct uf_yaml *map, const char *key)
{
	if (!map || map->type != UF_YAML_MAP)
		return NULL;
	UF_EACH (entry, map->entries)
		if (!strcmp(entry->key, key))
			return entry->value->type == UF_YAML_NULL ? NULL : entry->value;
	return NULL;
}

int uf_yaml_expect(const struct uf_yaml *node, enum uf_yaml_type type, struct uf_error *err)
{
	static const char *const words[] = {
		[UF_YAML_NULL] = "nothing",
		[UF_YAML_SCALAR] = "a single value",
		[UF_YAML_LIST] = "a list",
		[UF_YAML_MAP] = "lines of \"key: value\"",
	};

	if (node->type == type || node->type == UF_YAML_NULL)
		return 0;
	return uf_fail(err, -EINVAL, "expected %s, but found %s", words[type], words[node->type]);
}
