/* People write Perl's dialect, and regcomp() reads much of it as something else without a word:
 * \d is the letter d, and +? makes the repeat optional. It also copies what is repeated, so that a
 * short expression can take all memory. And it may never return from an endless repeat of what
 * can be empty in several ways, such as (a*|b*|)*. One pass over the text deals with all three. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/config/values.h"

enum { LENGTH_LIMIT = 255, COUNT_LIMIT = 64, GROUP_COPY_LIMIT = 16, ANCHOR_LIMIT = 8 };

/* What a part of the expression comes to once its counts are written out. */
struct weight {
	unsigned long atoms, anchors;
	unsigned long forks; /* Alternatives and groups inside it. */
};

/* Whether a group can match without taking a character. */
struct emptiness {
	bool earlier_branch;
	bool branch, before_last; /* The present branch so far, and without its last part. */
};

struct scan {
	const char *in;
	char *out;
	bool after_group, after_repeat;
	unsigned long group_copies;
	struct weight total, last;		  /* 'last' is what a repeat would apply to. */
	struct weight opened[LENGTH_LIMIT];	  /* The total where each open group began. */
	struct emptiness empty[LENGTH_LIMIT + 1]; /* By depth. */
	bool last_can_be_empty;
	size_t depth;
	struct uf_error *err;
};

static void copy(struct scan *s, size_t length)
{
	length = strnlen(s->in, length);
	s->out = mempcpy(s->out, s->in, length);
	s->in += length;
}

static int scan_escape(struct scan *s, bool in_brackets)
{
	char letter = s->in[1];
	const char *class = letter == 'd'   ? "0-9"
			    : letter == 'w' ? "[:alnum:]_"
			    : letter == 's' ? "[:space:]"
					    : NULL;

	if (class) {
		s->out = stpcpy(s->out, in_brackets ? "" : "[");
		s->out = stpcpy(stpcpy(s->out, class), in_brackets ? "" : "]");
		s->in += 2;
	} else if (in_brackets && letter == '-') {
		s->out = stpcpy(s->out, "[.-.]");
		s->in += 2;
	} else if (!letter ||
		   strchr(in_brackets ? ".\\/_" : ".\\/_-:;#=, ()[]{}|*+?^$SWbB", letter)) {
		copy(s, 2);
	} else {
		return uf_fail(s->err, -EINVAL, "\\%c is not supported%s", letter,
			       in_brackets ? " inside brackets" : "");
	}
	return 0;
}

static int scan_brackets(struct scan *s)
{
	copy(s, s->in[1] == '^' ? 2 : 1);
	if (*s->in == ']')
		copy(s, 1);
	while (*s->in && *s->in != ']') {
		const char *class_end = strncmp(s->in, "[:", 2) ? NULL : strstr(s->in, ":]");

		if (*s->in != '\\')
			copy(s, class_end ? class_end + 2 - s->in : 1);
		else if (scan_escape(s, true) < 0)
			return -EINVAL;
	}
	copy(s, 1);
	return 0;
}

static int scan_repeat(struct scan *s)
{
	unsigned long copies = *s->in == '+' ? 2 : 1;
	bool optional = *s->in != '+', endless = *s->in != '?';
	size_t length = 1;

	if (s->after_repeat)
		return uf_fail(s->err, -EINVAL,
			       "lazy and doubled repeats, such as +?, are not supported");
	if (*s->in == '{') {
		char *end;
		unsigned long least = strtoul(s->in + 1, &end, 10);
		unsigned long most = *end == ',' ? strtoul(end + 1, &end, 10) : least;

		if (MAX(least, most) > COUNT_LIMIT)
			return uf_fail(s->err, -E2BIG, "a count is above the limit of %d",
				       COUNT_LIMIT);
		copies = MAX(most ? most : least + 1, 1);
		optional = !least;
		endless = end[-1] == ',';
		length = end + 1 - s->in;
	}
	if (s->after_group && (s->group_copies *= copies) > GROUP_COPY_LIMIT)
		return uf_fail(s->err, -E2BIG,
			       "groups are repeated more than the limit of %d times",
			       GROUP_COPY_LIMIT);
	if (s->last.anchors && *s->in != '?')
		return uf_fail(s->err, -EINVAL, "^, $, \\b and \\B cannot be repeated");
	if (endless && s->last_can_be_empty && s->last.forks)
		return uf_fail(s->err, -EINVAL,
			       "a group that can be empty, and holds | or another group, "
			       "cannot be repeated with *, + or {N,}");
	if (optional)
		s->empty[s->depth].branch = s->empty[s->depth].before_last;
	s->total.atoms += s->last.atoms * (copies - 1);
	copy(s, length);
	return 0;
}

static void add_part(struct scan *s, bool can_be_empty)
{
	struct emptiness *empty = &s->empty[s->depth];

	empty->before_last = empty->branch;
	empty->branch &= can_be_empty;
	s->last_can_be_empty = can_be_empty;
}

static void begin_branch(struct scan *s, bool earlier_can_be_empty)
{
	s->empty[s->depth] = (struct emptiness){ earlier_can_be_empty, true, true };
	s->last_can_be_empty = false;
}

/* Takes in the token at 'token', which is no repeat. */
static void weigh(struct scan *s, const char *token)
{
	bool can_be_empty = s->empty[s->depth].earlier_branch || s->empty[s->depth].branch;

	s->total.forks += *token == '(' || *token == '|';
	if (*token == '(') {
		s->opened[s->depth++] = s->total;
		s->last = (struct weight){ 0 };
		begin_branch(s, false);
	} else if (*token == ')' && s->depth) {
		struct weight before = s->opened[--s->depth];

		s->last = (struct weight){ s->total.atoms - before.atoms,
					   s->total.anchors - before.anchors,
					   s->total.forks - before.forks };
		add_part(s, can_be_empty);
	} else {
		bool anchor = strchr("^$", *token) ||
			      (*token == '\\' && tolower((unsigned char)token[1]) == 'b');

		s->last = (struct weight){ .atoms = 1, .anchors = anchor };
		s->total.atoms++;
		s->total.anchors += anchor;
		if (*token == '|')
			begin_branch(s, can_be_empty);
		else
			add_part(s, anchor);
	}
}

static int scan_token(struct scan *s)
{
	char first = *s->in;
	bool repeat = strchr("*+?{", first);
	int rc = 0;

	if (!strncmp(s->in, "(?", 2))
		return uf_fail(s->err, -EINVAL, "(?...) is not supported: use plain parentheses");
	if (!repeat)
		weigh(s, s->in);
	if (repeat)
		rc = scan_repeat(s);
	else if (first == '\\')
		rc = scan_escape(s, false);
	else if (first == '[')
		rc = scan_brackets(s);
	else
		copy(s, 1);
	s->after_group = first == ')';
	s->after_repeat = repeat;
	return rc;
}

int uf_parse_regex(const char *text, regex_t *regex, struct uf_error *err)
{
	char posix[LENGTH_LIMIT * sizeof("[[:alnum:]_]") / 2], reason[128];
	struct scan s = { .in = text, .out = posix, .group_copies = 1, .err = err };
	int rc = 0;

	if (strlen(text) > LENGTH_LIMIT)
		return uf_fail(err, -E2BIG, "longer than the limit of %d characters", LENGTH_LIMIT);
	while (!rc && *s.in)
		rc = scan_token(&s);
	if (rc < 0)
		return rc;
	if (s.total.atoms > LENGTH_LIMIT)
		return uf_fail(
			err, -E2BIG,
			"longer than the limit of %d characters, with its counts written out",
			LENGTH_LIMIT);
	if (s.total.anchors > ANCHOR_LIMIT)
		return uf_fail(err, -E2BIG, "more than the limit of %d of ^, $, \\b and \\B",
			       ANCHOR_LIMIT);
	*s.out = '\0';
	rc = regcomp(regex, posix, REG_EXTENDED);
	if (!rc)
		return 0;
	if (rc == REG_ESPACE)
		return uf_no_memory(err);
	regerror(rc, regex, reason, sizeof(reason));
	return uf_fail(err, -EINVAL, "not a valid regular expression: %s", reason);
}
