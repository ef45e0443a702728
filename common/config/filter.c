#include "common/config/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "common/base/network.h"
#include "common/base/text.h"

#define DIGITS "0123456789"

enum { LENGTH_LIMIT = 64 << 10, VALUE_LIMIT = 1024 };

enum subject { INTERFACE, CIDR, DEVICE, FABRIC };

static const char *const subject_names[] = { "interface", "cidr", "device", "fabric" };

struct uf_filter_term {
	enum subject subject;
	struct uf_globs values; /* For CIDR they are networks. */
};

static bool glob_fits(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, 0);
}

static bool glob_fits_any_case(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_CASEFOLD);
}

static const char *without_bang(const char *pattern)
{
	return pattern + (pattern[0] == '!');
}

static bool admits(const struct uf_globs *globs, struct uf_strings names,
		   bool (*fits)(const char *pattern, const char *name))
{
	bool only_exclusions = true, included = false;

	UF_EACH (pattern, globs->patterns) {
		bool excludes = **pattern == '!';

		only_exclusions &= excludes;
		UF_EACH (name, names) {
			if (!*name || !fits(without_bang(*pattern), *name))
				continue;
			if (excludes)
				return false;
			included = true;
		}
	}
	return included || only_exclusions;
}

bool uf_globs_match(const struct uf_globs *globs, const char *name)
{
	return admits(globs, (struct uf_strings){ &name, 1, 1 }, glob_fits_any_case);
}

static bool term_matches(const struct uf_filter_term *term, const struct uf_nic_traits *nic)
{
	switch (term->subject) {
	case INTERFACE: /* enp1s0 and enP1s0 are two interfaces. */
		return admits(&term->values, nic->interfaces, glob_fits);
	case CIDR:
		return admits(&term->values, nic->addresses, uf_network_holds);
	case DEVICE:
		return admits(&term->values, nic->devices, glob_fits_any_case);
	default:
		return uf_globs_match(&term->values, nic->fabric);
	}
}

bool uf_filter_matches(const struct uf_filter *filter, const struct uf_nic_traits *nic)
{
	UF_EACH (term, *filter)
		if (term_matches(term, nic))
			return true;
	return false;
}

/* Whether 'inside' starts like the 01-16] of a Slurm host list, which a glob would misread. */
static bool is_number_range(const char *inside)
{
	size_t from = strspn(inside, DIGITS);
	size_t to = inside[from] == '-' ? strspn(inside + from + 1, DIGITS) : 0;

	return from && to && from + to > 2 && inside[from + 1 + to] == ']';
}

static int check_glob(const char *glob, struct uf_error *err)
{
	const char *stray = strpbrk(without_bang(glob), "=;\"'{}|");

	if (!*without_bang(glob))
		return uf_fail(err, -EINVAL, "a '!' must be followed at once by what it excludes");
	for (const char *c = glob; *c; c++)
		if (*c < ' ' || *c > '~')
			return uf_fail(err, -EINVAL,
				       "\"%.80s\" holds a character that is not ASCII, such as a "
				       "curly quote",
				       glob);
	if (stray)
		return uf_fail(err, -EINVAL, "\"%.80s\" holds a '%c': %s", glob, *stray,
			       *stray == '=' ? "terms are joined by ';'"
					     : "list names or globs with commas between them");
	for (const char *open = glob; (open = strchr(open, '[')); open++)
		if (!strchr(open, ']') || is_number_range(open + 1))
			return uf_fail(err, -EINVAL,
				       "\"%.80s\" is not a glob: brackets match one character, as "
				       "in gpu0[1-8]",
				       glob);
	return 0;
}

int uf_globs_parse(struct uf_arena *arena, const char *text, struct uf_globs *globs,
		   struct uf_error *err)
{
	if (strlen(text) > LENGTH_LIMIT)
		return uf_fail(err, -E2BIG, "longer than the limit of %d KiB", LENGTH_LIMIT >> 10);
	globs->patterns = uf_strings_split(arena, text, ", \t\r\n");
	if (arena->failed)
		return uf_no_memory(err);
	UF_EACH (glob, globs->patterns)
		if (check_glob(*glob, err) < 0)
			return -EINVAL;
	return 0;
}

static int parse_subject(const char *text, enum subject *subject, struct uf_error *err)
{
	size_t length = strcspn(text, "= \t");

	for (size_t i = 0; i < UF_COUNT(subject_names); i++)
		if (length == strlen(subject_names[i]) &&
		    !strncasecmp(text, subject_names[i], length) &&
		    text[length + strspn(text + length, " \t")] == '=') {
			*subject = i;
			return 0;
		}
	return uf_fail(err, -EINVAL,
		       "\"%.80s\" does not start with interface=, cidr=, device= or fabric=", text);
}

static int parse_term(struct uf_arena *arena, const char *text, struct uf_filter_term *term,
		      struct uf_error *err)
{
	struct uf_ip_prefix network;
	int rc;

	if ((rc = parse_subject(text, &term->subject, err)) ||
	    (rc = uf_globs_parse(arena, text + strcspn(text, "=") + 1, &term->values, err)))
		return rc;
	if (!term->values.patterns.n)
		return uf_fail(err, -EINVAL, "nothing follows %s=", subject_names[term->subject]);
	UF_EACH (value, term->values.patterns)
		if (term->subject == CIDR && !uf_ip_prefix_parse(without_bang(*value), &network))
			return uf_fail(
				err, -EINVAL,
				"\"%.80s\" is not a network such as 172.17.0.0/16 or fd00::/8",
				*value);
	return 0;
}

int uf_filter_parse(struct uf_arena *arena, const char *text, struct uf_filter *filter,
		    struct uf_error *err)
{
	*filter = (struct uf_filter){ 0 };
	if (text && strlen(text) > LENGTH_LIMIT)
		return uf_fail(err, -E2BIG, "longer than the limit of %d KiB", LENGTH_LIMIT >> 10);

	struct uf_strings parts = uf_strings_split(arena, text, ";");
	size_t n_values = 0;

	UF_EACH (part, parts) {
		struct uf_filter_term term;
		int rc = parse_term(arena, *part, &term, err);

		if (rc < 0)
			return rc;
		n_values += term.values.patterns.n;
		if (n_values > VALUE_LIMIT)
			return uf_fail(err, -E2BIG, "more than the limit of %d globs and networks",
				       VALUE_LIMIT);
		UF_APPEND(arena, filter, term);
	}
	return arena->failed ? uf_no_memory(err) : 0;
}
