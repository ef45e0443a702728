#include "common/config/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/timing.h"
#include "common/model/names.h"

#define DIGITS "0123456789"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

enum { LONGEST_HOURS = 10 * 365 * 24 };

int uf_parse_bool(const char *text, bool *value, struct uf_error *err)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };

	for (size_t i = 0; i < UF_COUNT(words); i++)
		if (!strcasecmp(text, words[i])) {
			*value = i % 2;
			return 0;
		}
	return uf_fail(err, -EINVAL, "\"%.80s\" is neither true nor false", text);
}

int uf_parse_number(const char *text, int64_t least, int64_t most, int64_t *value,
		    struct uf_error *err)
{
	int64_t number = strtoll(text, NULL, 10);

	if (!*text || text[strspn(text, DIGITS)] || number < least || number > most)
		return uf_fail(err, -EINVAL, "\"%.80s\" is not a whole number from %jd to %jd",
			       text, (intmax_t)least, (intmax_t)most);
	*value = number;
	return 0;
}

/* Not strtod(), which takes signs, exponents and the locale's decimal point. */
static bool take_decimal(const char **text, double *value)
{
	const char *c = *text;
	bool any = false;
	double scale = 1;

	for (*value = 0; *c >= '0' && *c <= '9'; any = true)
		*value = *value * 10 + (*c++ - '0');
	if (*c == '.')
		for (c++; *c >= '0' && *c <= '9'; any = true)
			*value += (*c++ - '0') * (scale /= 10);
	*text = c;
	return any;
}

static bool take_unit(const char **text, double *ms)
{
	static const struct {
		const char *name;
		double ms;
	} units[] = {
		{ "ns", 1e-6 },	    { "us", 1e-3 },	{ "\u00b5s", 1e-3 }, { "ms", 1 },
		{ "s", UF_SECOND }, { "m", UF_MINUTE }, { "h", UF_HOUR },
	};

	for (size_t i = 0; i < UF_COUNT(units); i++) {
		size_t length = strlen(units[i].name);

		if (!strncmp(*text, units[i].name, length)) {
			*text += length;
			*ms = units[i].ms;
			return true;
		}
	}
	return false;
}

int uf_parse_duration(const char *text, int64_t *ms, struct uf_error *err)
{
	const char *rest = text;
	double total = 0, count, unit;

	if (take_decimal(&rest, &count) && !*rest) {
		if (count != 0)
			return uf_fail(
				err, -EINVAL,
				"%.40s has no unit: write %.40ss for seconds, or use ms, m or h",
				text, text);
		*ms = 0;
		return 0;
	}
	rest = text;
	do {
		if (!take_decimal(&rest, &count) || !take_unit(&rest, &unit))
			return uf_fail(err, -EINVAL,
				       "\"%.80s\" is not a duration such as 500ms, 1m30s or 168h "
				       "(the units are ms, s, m and h)",
				       text);
		total += count * unit;
	} while (*rest);
	if (total > LONGEST_HOURS * UF_HOUR)
		return uf_fail(err, -ERANGE, "%.80s is longer than the limit of %dh", text,
			       LONGEST_HOURS);
	*ms = (int64_t)(total + 0.5);
	return 0;
}

int uf_check_dns_label(const char *text, struct uf_error *err)
{
	if (uf_is_dns_label(text))
		return 0;
	return uf_fail(err, -EINVAL,
		       "\"%.80s\" is not a valid name: use at most %d of a-z, 0-9 and '-', with no "
		       "'-' at either end",
		       text, UF_LABEL_LIMIT);
}

int uf_check_label_key(const char *text, struct uf_error *err)
{
	const char *slash = strchr(text, '/'), *name = slash ? slash + 1 : text;
	size_t length = strlen(name);
	char prefix[256];

	snprintf(prefix, sizeof(prefix), "%.*s", slash ? (int)(slash - text) : 0, text);
	if (slash && !uf_is_object_name(prefix))
		return uf_fail(err, -EINVAL,
			       "\"%.80s\" is not a label key: what comes before the '/' must be a "
			       "DNS name in lower case",
			       text);
	if (!length || length > UF_LABEL_LIMIT || name[strspn(name, ALPHANUMERIC "-_.")] ||
	    !strchr(ALPHANUMERIC, name[0]) || !strchr(ALPHANUMERIC, name[length - 1]))
		return uf_fail(err, -EINVAL,
			       "\"%.80s\" is not a label key: its name must be at most %d letters, "
			       "digits, '-', '_' and '.', with a letter or digit at each end",
			       text, UF_LABEL_LIMIT);
	return 0;
}
