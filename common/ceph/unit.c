#include "common/ceph/unit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/timing.h"

const struct uf_ceph_unit uf_ceph_default_unit = {
	.burst.value = 5,
	.interval_ms.value = 10 * UF_SECOND,
	.restart_ms.value = 100,
	.timeout_ms.value = 90 * UF_SECOND,
};

/* These return -1 for text that they cannot read. */

static int64_t clamp(double number)
{
	return number < 0x1p62 ? (int64_t)number : UF_CEPH_UNLIMITED;
}

static int64_t parse_count(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] ? clamp(strtod(text, NULL)) : -1;
}

/* Of SOFT:HARD it is the first that binds. */
static int64_t parse_bytes(const char *text)
{
	static const char suffixes[] = "KMGTPE";
	char *end;

	if (uf_after(text, "infinity") || uf_after(text, "unlimited") || uf_after(text, "-1"))
		return UF_CEPH_UNLIMITED;
	if (!isdigit((unsigned char)*text))
		return -1;

	double bytes = (double)strtoull(text, &end, 10);
	const char *suffix = *end ? strchr(suffixes, *end) : NULL;

	if (suffix)
		bytes *= (double)(UINT64_C(1024) << 10 * (suffix - suffixes));
	return strchr(": '\"", end[suffix != NULL]) ? clamp(bytes) : -1;
}

static int64_t unit_ms(const char *word, size_t length)
{
	static const struct {
		const char *words[5];
		int64_t ms;
	} units[] = {
		{ { "us", "usec" }, 0 },
		{ { "ms", "msec" }, 1 },
		{ { "", "s", "sec", "second", "seconds" }, UF_SECOND },
		{ { "m", "min", "minute", "minutes" }, UF_MINUTE },
		{ { "h", "hr", "hour", "hours" }, UF_HOUR },
		{ { "d", "day", "days" }, 24 * UF_HOUR },
		{ { "w", "week", "weeks" }, 168 * UF_HOUR },
	};

	for (size_t i = 0; i < UF_COUNT(units); i++)
		for (size_t j = 0; j < UF_COUNT(units[i].words) && units[i].words[j]; j++)
			if (strlen(units[i].words[j]) == length &&
			    !strncmp(word, units[i].words[j], length))
				return units[i].ms;
	return -1;
}

/* As in "90", "1min 30s" and "infinity". */
static int64_t parse_span(const char *text)
{
	double total = 0;
	char *end;

	if (uf_same(text, "infinity"))
		return UF_CEPH_UNLIMITED;
	do {
		if (!isdigit((unsigned char)*text))
			return -1;

		double number = (double)clamp(strtod(text, &end) * 1000) / 1000;
		const char *word = end + strspn(end, " ");
		size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz");
		int64_t ms = unit_ms(word, length);

		if (ms < 0)
			return -1;
		total += number * (double)ms;
		text = word + length + strspn(word + length, " ");
	} while (*text);
	return clamp(total);
}

static int64_t parse_switch(const char *text)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < UF_COUNT(words); i++)
		if (!strcasecmp(text, words[i]))
			return (int64_t)i % 2;
	return -1;
}

/* A daemon that finds no device aborts, or exits with an error. */
static int64_t parse_restart(const char *text)
{
	return uf_same(text, "always") || uf_same(text, "on-failure");
}

#define AT(member) offsetof(struct uf_ceph_unit, member)

/* systemd ignores StartLimitIntervalSec under [Service], although it takes the older name there. */
static const struct {
	const char *section, *key;
	size_t offset;
	int64_t (*parse)(const char *text);
} settings[] = {
	{ "[Manager]", "DefaultLimitMEMLOCK", AT(memlock_bytes), parse_bytes },
	{ "[Manager]", "DefaultRestartSec", AT(restart_ms), parse_span },
	{ "[Manager]", "DefaultStartLimitBurst", AT(burst), parse_count },
	{ "[Manager]", "DefaultStartLimitIntervalSec", AT(interval_ms), parse_span },
	{ "[Manager]", "DefaultTimeoutStartSec", AT(timeout_ms), parse_span },
	{ "[Unit]", "StartLimitBurst", AT(burst), parse_count },
	{ "[Unit]", "StartLimitInterval", AT(interval_ms), parse_span },
	{ "[Unit]", "StartLimitIntervalSec", AT(interval_ms), parse_span },
	{ "[Service]", "LimitMEMLOCK", AT(memlock_bytes), parse_bytes },
	{ "[Service]", "PrivateDevices", AT(private_devices), parse_switch },
	{ "[Service]", "Restart", AT(restarts), parse_restart },
	{ "[Service]", "RestartSec", AT(restart_ms), parse_span },
	{ "[Service]", "StartLimitBurst", AT(burst), parse_count },
	{ "[Service]", "StartLimitInterval", AT(interval_ms), parse_span },
	{ "[Service]", "TimeoutSec", AT(timeout_ms), parse_span },
	{ "[Service]", "TimeoutStartSec", AT(timeout_ms), parse_span },
};

void uf_ceph_unit_apply(struct uf_arena *arena, struct uf_ceph_unit *unit, const char *name,
			char *text)
{
	struct uf_lines lines = { .rest = uf_after(text, UF_BYTE_ORDER_MARK) ? text + 3 : text };
	const char *section = NULL;
	bool continued = false;

	for (char *line; (line = uf_lines_next(&lines));) {
		char *value = strchr(line, '=');
		bool passed_over = continued;

		if (*line == '#' || *line == ';')
			continue;
		continued = line[lines.length - 1] == '\\';
		if (!passed_over && *line == '[')
			section = line;
		if (passed_over || !value)
			continue;
		*value++ = '\0';
		line = uf_trim(line);
		for (size_t i = 0; i < UF_COUNT(settings); i++) {
			struct uf_ceph_limit *limit = (void *)((char *)unit + settings[i].offset);
			int64_t number;

			if (uf_same(section, settings[i].section) &&
			    uf_same(line, settings[i].key) &&
			    (number = settings[i].parse(uf_trim(value))) >= 0)
				*limit = (struct uf_ceph_limit){
					number, uf_sprintf(arena, "%s:%zu", name, lines.number)
				};
		}
	}
}

static struct uf_ceph_limit limit_from(const char *name, const char *text)
{
	int64_t bytes = text ? parse_bytes(text + strspn(text, " ")) : -1;

	return bytes < 0 ? (struct uf_ceph_limit){ 0 } : (struct uf_ceph_limit){ bytes, name };
}

struct uf_ceph_limit uf_ceph_container_memlock(const char *name, char *text)
{
	struct uf_lines lines = { .rest = text };
	const char *value = NULL;
	bool continued = false;

	for (const char *line; (line = uf_lines_next(&lines));) {
		if (*line == '#')
			continue;
		if (!continued)
			value = NULL;
		continued = line[lines.length - 1] == '\\';
		while ((line = strstr(line, "--ulimit"))) {
			line += strlen("--ulimit");
			value = uf_after(line + strspn(line, "= '\""), "memlock=") ?: value;
		}
	}
	return limit_from(name, value);
}

struct uf_ceph_limit uf_ceph_process_memlock(const char *name, char *text)
{
	return limit_from(name, uf_after(strstr(text, "Max locked memory"), "Max locked memory"));
}
