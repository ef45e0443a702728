/* ceph.conf. It is no ordinary INI file, and what Ceph refuses must be refused here too. */
#include "common/ceph/conf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "common/base/file.h"
#include "common/base/text.h"

#define BLANKS " \t"

struct parser {
	struct uf_arena *arena;
	struct uf_error *err;
	const char *name, *at;
	const char *counted; /* 'line' is the line of this place. */
	size_t line;
	const char *blanks_end; /* Of the last run of blanks that led to no comment. */
	char *word;		/* What was last read. It has room for the whole text. */
	size_t length;
	const char *section;
	struct uf_ceph_options *options;
};

static size_t line_end_length(const char *at)
{
	return at[0] == '\r' && at[1] == '\n' ? 2 : at[0] == '\r' || at[0] == '\n';
}

static size_t line_number(struct parser *p)
{
	for (; p->counted < p->at; p->counted++)
		p->line += line_end_length(p->counted) == 1;
	return p->line;
}

static int refuse(struct parser *p, const char *cause)
{
	return uf_fail(p->err, -EINVAL, "%s:%zu: %s", p->name, line_number(p), cause);
}

/* Ceph passes over comments and continued line ends everywhere but between quotes. */
static void skip(struct parser *p)
{
	while (p->at >= p->blanks_end) {
		const char *next = p->at + strspn(p->at, BLANKS);

		if (*p->at == '\\' && line_end_length(p->at + 1)) {
			p->at += 1 + line_end_length(p->at + 1);
		} else if (*next == '#' || *next == ';') {
			p->at = next + strcspn(next, "\r\n");
		} else {
			p->blanks_end = next;
			return;
		}
	}
}

static void skip_blanks(struct parser *p)
{
	skip(p);
	p->at += strspn(p->at, BLANKS);
	skip(p);
}

/* Returns whether there was one. Blanks with no line end after them stay. */
static bool skip_empty_lines(struct parser *p)
{
	for (bool any = false;; any = true) {
		skip(p);

		const char *end = p->at + strspn(p->at, BLANKS);

		if (!line_end_length(end))
			return any;
		p->at = end + line_end_length(end);
	}
}

enum manner { PLAIN, QUOTED, KEY };

/* Reads into 'p->word' up to one of 'stops', a comment or the end of the line. */
static int read_word(struct parser *p, const char *stops, enum manner manner)
{
	p->length = 0;
	for (;;) {
		const char *before = p->at;

		if (manner != QUOTED)
			skip(p);
		if (!*p->at || strchr("#;\r\n", *p->at) || strchr(stops, *p->at))
			break;
		if (manner != QUOTED && !isascii(*p->at))
			return refuse(p, "a character that is not ASCII stands outside quotes and "
					 "comments, on which Debian's Ceph aborts");
		if (manner == KEY) /* A key keeps its backslashes, and so matches no option. */
			while (before < p->at)
				p->word[p->length++] = *before++;
		if (*p->at == '\\' && p->at[1] && !line_end_length(p->at + 1)) {
			if (manner == KEY)
				p->word[p->length++] = '\\';
			p->at++;
		}
		p->word[p->length++] = *p->at++;
	}
	p->word[p->length] = '\0';
	return 0;
}

static int end_line(struct parser *p, const char *otherwise)
{
	if (skip_empty_lines(p))
		return 0;
	if (!p->at[strspn(p->at, BLANKS)])
		return refuse(p, "the last line does not end in a newline");
	return refuse(p, otherwise);
}

/* Each run of white space in a key is one underscore. */
static char *normalize_key(char *key)
{
	char *out = key = uf_trim(key);

	for (const char *in = key; *in; in++)
		if (!isspace((unsigned char)*in))
			*out++ = *in;
		else if (!isspace((unsigned char)in[1]))
			*out++ = '_';
	*out = '\0';
	return key;
}

static int read_value(struct parser *p)
{
	skip_blanks(p);

	const char quote[] = { *p->at, '\0' };

	if (*quote != '"' && *quote != '\'')
		return read_word(p, "", PLAIN);
	p->at++;
	read_word(p, quote, QUOTED);
	if (*p->at == '#' || *p->at == ';')
		return refuse(p, "# and ; start a comment even between quotes: write \\# or \\;");
	if (*p->at != *quote)
		return refuse(p, "the quote is not closed");
	p->at++;
	return 0;
}

static int read_option(struct parser *p)
{
	skip_blanks(p);
	if (!*p->at)
		return refuse(p, "the last line does not end in a newline");
	if (*p->at == '[')
		return refuse(p, "a section's heading may not be indented");
	if (line_end_length(p->at))
		return refuse(p, "a line before the first section holds only white space");

	size_t line = line_number(p);
	int rc = read_word(p, "=[", KEY);

	if (rc < 0)
		return rc;
	if (!p->length || *p->at != '=')
		return refuse(p, "the line is not KEY = VALUE, a [section] or a comment");
	p->at++;

	const char *key = normalize_key(p->word);

	key = uf_ceph_key_matters(key) ? uf_strdup(p->arena, key) : NULL;
	rc = read_value(p) ?: end_line(p, "text follows the closing quote");
	if (rc < 0 || !key)
		return rc;
	return uf_ceph_option_add(p->arena, p->options,
				  (struct uf_ceph_option){
					  .section = p->section,
					  .key = key,
					  .value = uf_strdup(p->arena, uf_trim(p->word)),
					  .place = uf_sprintf(p->arena, "%s:%zu", p->name, line),
				  },
				  p->err);
}

static int read_heading(struct parser *p)
{
	p->at++;

	int rc = read_word(p, "]", PLAIN);

	if (rc < 0)
		return rc;
	if (!p->length || *p->at != ']')
		return refuse(p, "the section's heading has no name, or no ]");
	p->at++;
	p->section = uf_strdup(p->arena, p->word);
	return end_line(p, "text follows the section's heading");
}

static int check_encoding(struct parser *p)
{
	const char *start = p->at;
	utf8proc_ssize_t length;
	utf8proc_int32_t code;

	if (uf_after(start, UF_BYTE_ORDER_MARK))
		return refuse(p, "the file starts with a byte order mark");
	for (; *p->at; p->at += length)
		if ((length = utf8proc_iterate((const utf8proc_uint8_t *)p->at, -1, &code)) < 0)
			return refuse(p, "the line is not valid UTF-8");
	p->at = start;
	return 0;
}

static int read_file(struct parser *p)
{
	bool first_line = true;
	int rc = 0;

	for (skip(p); line_end_length(p->at); skip(p)) {
		p->at += line_end_length(p->at);
		first_line = false;
	}
	/* A file may also be one option and nothing else. */
	if (*p->at && *p->at != '[') {
		size_t line = line_number(p);

		rc = read_option(p);
		if (!rc && (*p->at || !first_line))
			return uf_fail(p->err, -EINVAL,
				       "%s:%zu: the key is in no section: put [global] above it",
				       p->name, line);
	}
	while (!rc && *p->at)
		rc = *p->at == '[' ? read_heading(p) : read_option(p);
	return rc;
}

int uf_ceph_conf_parse(struct uf_arena *arena, const char *name, const char *text,
		       struct uf_ceph_options *options, struct uf_error *err)
{
	struct parser p = {
		.arena = arena,
		.err = err,
		.name = name,
		.at = text,
		.counted = text,
		.line = 1,
		.blanks_end = text,
		.word = malloc(strlen(text) + 1),
		.section = "global",
		.options = options,
	};
	int rc = p.word ? check_encoding(&p) ?: read_file(&p) : uf_no_memory(err);

	free(p.word);
	return arena->failed ? uf_no_memory(err) : rc;
}
