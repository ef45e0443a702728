#include "common/schedule/hostlist.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

#define SEPARATORS ", \t\r\n"

enum { MOST_DIGITS = 9, LONGEST_NAME = 253 };

struct expansion {
	struct uf_arena *arena;
	struct uf_strings *names;
	struct uf_error *err;
	char name[LONGEST_NAME + 1];
	const char *end; /* Of the pattern that was last expanded. */
};

struct range {
	long first, last;
	int width;
};

/* Returns how many digits it read, or 0. */
static int take_number(const char **at, long *number)
{
	size_t digits = strspn(*at, "0123456789");

	if (digits > MOST_DIGITS)
		return 0;
	*number = strtol(*at, NULL, 10);
	*at += digits;
	return digits;
}

static int take_range(const char **at, struct range *range, struct uf_error *err)
{
	bool sound = (range->width = take_number(at, &range->first));

	range->last = range->first;
	if (sound && **at == '-') {
		++*at;
		sound = take_number(at, &range->last);
	}
	if (!sound || (**at != ',' && **at != ']'))
		return uf_fail(err, -EINVAL,
			       "expected numbers and ranges in brackets, as in [01-04,07]");
	if (range->last < range->first)
		return uf_fail(err, -EINVAL, "the range %ld-%ld runs backwards", range->first,
			       range->last);
	return 0;
}

static int add_name(struct expansion *expansion, size_t length)
{
	if (expansion->names->n >= UF_HOSTLIST_LIMIT)
		return uf_fail(expansion->err, -E2BIG,
			       "the list has more than the limit of %d hosts", UF_HOSTLIST_LIMIT);
	uf_strings_add(expansion->arena, expansion->names,
		       uf_strndup(expansion->arena, expansion->name, length));
	return expansion->arena->failed ? uf_no_memory(expansion->err) : 0;
}

/* Adds every name that starts with the 'length' bytes in 'name' and goes on as 'at' says. Each
 * level makes the name longer, which bounds the depth. */
static int expand(struct expansion *expansion, size_t length, const char *at)
{
	size_t plain = strcspn(at, "[]" SEPARATORS);
	int rc = 0;

	if (length + plain + (at[plain] == '[' ? MOST_DIGITS : 0) >= sizeof(expansion->name))
		return uf_fail(expansion->err, -EINVAL, "a name is too long");
	memcpy(expansion->name + length, at, plain);
	length += plain;
	at += plain;
	if (*at != '[' && *at != ']') {
		expansion->end = at;
		return add_name(expansion, length);
	}

	const char *close = strchr(at, ']');

	if (!close || close == at)
		return uf_fail(expansion->err, -EINVAL, "a bracket has no partner");
	while (!rc && at++ < close) {
		struct range range = { 0 };

		rc = take_range(&at, &range, expansion->err);
		for (long number = range.first; !rc && number <= range.last; number++) {
			int digits = snprintf(expansion->name + length, MOST_DIGITS + 1, "%0*ld",
					      range.width, number);

			rc = expand(expansion, length + digits, close + 1);
		}
	}
	return rc;
}

int uf_hostlist_expand(struct uf_arena *arena, const char *list, struct uf_strings *names,
		       struct uf_error *err)
{
	struct expansion expansion = { .arena = arena, .names = names, .err = err, .end = list };

	for (;;) {
		const char *at = expansion.end + strspn(expansion.end, SEPARATORS);

		if (!*at)
			return 0;

		int rc = expand(&expansion, 0, at);

		if (rc < 0)
			return rc;
	}
}

/* A name, cut before the number that ends it. With no such number, 'digits' is "". */
struct numbered {
	const char *prefix, *digits;
	long number;
};

static struct numbered cut(struct uf_arena *arena, const char *name)
{
	size_t length = strlen(name), start = length;

	while (start && isdigit((unsigned char)name[start - 1]))
		start--;
	if (length - start > MOST_DIGITS || start + MOST_DIGITS > LONGEST_NAME)
		start = length;
	return (struct numbered){ uf_strndup(arena, name, start), name + start,
				  strtol(name + start, NULL, 10) };
}

static int compare_numbered(const void *a, const void *b)
{
	const struct numbered *x = a, *y = b;

	return uf_text_compare_natural(x->prefix, y->prefix)
		       ?: UF_ORDER(strlen(x->digits), strlen(y->digits))
				  ?: UF_ORDER(x->number, y->number);
}

static bool are_kin(const struct numbered *a, const struct numbered *b)
{
	return *a->digits && *b->digits && uf_same(a->prefix, b->prefix);
}

/* A range pads its numbers to the width of its first, so 10 follows 9 and 09, but 010 does not. */
static bool goes_on(const struct numbered *first, const struct numbered *next)
{
	return are_kin(first, next) && next->number == next[-1].number + 1 &&
	       (*next->digits != '0' || strlen(next->digits) == strlen(first->digits));
}

const char *uf_hostlist_compress(struct uf_arena *arena, struct uf_strings names)
{
	struct UF_LIST(struct numbered) all = { 0 };
	struct uf_strings set = { 0 }, parts = { 0 };

	UF_EACH (name, names)
		uf_strings_add(arena, &set, *name);
	uf_strings_make_set(&set);
	UF_EACH (name, set)
		UF_APPEND(arena, &all, cut(arena, *name));
	if (arena->failed)
		return NULL;
	UF_SORT(all, compare_numbered);
	for (size_t i = 0, end = 1; i < all.n; i = end++) {
		const struct numbered *first = &all.items[i];

		while (end < all.n && goes_on(first, &all.items[end]))
			end++;

		bool opens = !i || !are_kin(first - 1, first);
		bool closes = end == all.n || !are_kin(first, &all.items[end]);
		bool range = end - i > 1, bare = opens && closes && !range;

		uf_strings_add(arena, &parts,
			       uf_sprintf(arena, "%s%s%s%s%s%s", opens ? first->prefix : "",
					  opens && !bare ? "[" : "", first->digits,
					  range ? "-" : "", range ? all.items[end - 1].digits : "",
					  closes && !bare ? "]" : ""));
	}
	return arena->failed ? NULL : parts.n ? uf_strings_join(arena, parts, ",") : "";
}
