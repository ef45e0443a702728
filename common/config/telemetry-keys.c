/* The kinds of value that only the keys of metrics, alarms and outputs have. */

#include <string.h>

#include "common/base/text.h"
#include "common/config/keys.h"
#include "common/config/values.h"
#include "common/model/names.h"

enum { MOST_ALARMS = 10000, LARGEST_COUNT = 1000000000 };

static int store(const struct uf_setting *s)
{
	*(const char **)s->field = s->text;
	return 0;
}

int uf_read_count(const struct uf_setting *s)
{
	return uf_parse_number(s->text, 1, LARGEST_COUNT, s->field, s->err);
}

int uf_read_alarm_limit(const struct uf_setting *s)
{
	return uf_parse_number(s->text, 1, MOST_ALARMS, s->field, s->err);
}

int uf_read_window(const struct uf_setting *s)
{
	int64_t *ms = s->field;
	int rc = uf_parse_duration(s->text, ms, s->err);

	if (!rc && (*ms < UF_SECOND || *ms > UF_HOUR))
		return uf_fail(s->err, -ERANGE, "%.80s is not from 1s to 1h", s->text);
	return rc;
}

int uf_read_interval(const struct uf_setting *s)
{
	int64_t *ms = s->field;
	int rc = uf_parse_duration(s->text, ms, s->err);

	if (!rc && *ms && *ms < UF_SECOND)
		return uf_fail(s->err, -ERANGE, "%.80s is less than 1s, and not 0 for never",
			       s->text);
	return rc;
}

int uf_read_severity(const struct uf_setting *s)
{
	enum uf_severity *severity = s->field;
	bool on;

	*severity = uf_severity_named(s->text);
	if (*severity || (!uf_parse_bool(s->text, &on, s->err) && !on))
		return 0;
	return uf_fail(s->err, -EINVAL, "\"%.80s\" is not info, warning, minor, critical or off",
		       s->text);
}

int uf_read_detail(const struct uf_setting *s)
{
	static const char *const words[] = { "summary", "devices", "ports", "full" };

	for (enum uf_detail detail = 0; detail < UF_COUNT(words); detail++)
		if (!strcasecmp(s->text, words[detail])) {
			*(enum uf_detail *)s->field = detail;
			return 0;
		}
	return uf_fail(s->err, -EINVAL, "\"%.80s\" is not summary, devices, ports or full",
		       s->text);
}

/* The text may be a secret, so errors do not quote it. */
int uf_read_word(const struct uf_setting *s)
{
	for (const unsigned char *c = (const unsigned char *)s->text; *c; c++)
		if (*c <= ' ' || *c > '~')
			return uf_fail(s->err, -EINVAL,
				       "it holds a space, or a character that is not ASCII");
	return store(s);
}

int uf_read_url(const struct uf_setting *s)
{
	const char *rest = uf_or(uf_after(s->text, "http://"), uf_after(s->text, "https://"));

	if (!rest || !*rest || *rest == '/')
		return uf_fail(s->err, -EINVAL,
			       "it must start with http:// or https:// and a host");
	return uf_read_word(s);
}

int uf_read_facility(const struct uf_setting *s)
{
	const char *digit = uf_after(s->text, "local");

	if (uf_same(s->text, "daemon") || uf_same(s->text, "user") ||
	    (digit && *digit >= '0' && *digit <= '7' && !digit[1]))
		return store(s);
	return uf_fail(s->err, -EINVAL, "\"%.80s\" is not daemon, user, or local0 to local7",
		       s->text);
}

int uf_read_secret_name(const struct uf_setting *s)
{
	if (uf_same(uf_object_name(s->arena, s->text), s->text))
		return store(s);
	return uf_fail(s->err, -EINVAL,
		       "\"%.80s\" cannot name a Secret: use a-z, digits, '-' and '.'", s->text);
}
