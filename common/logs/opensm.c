#include "common/logs/opensm.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/timing.h"

/* OpenSM's levels are bits. */
enum { ERROR_BIT = 0x01, INFO_BIT = 0x02, SYSLOG_BIT = 0x80 };

/* "Dec 31 05:44:07 123456 [9A7FC640] 0x02 -> ", in which a thread's ID has any length. */
#define STAMP "... 99 99:99:99 999999 ["
#define FLAGS "] 0x.. ->"
enum { DAY_AT = 4, HOUR_AT = 7, MINUTE_AT = 10, SECOND_AT = 13, MICROSECOND_AT = 16, FLAGS_AT = 4 };

/* mktime() looks at a file each time, and most lines are of the same minute as the last. */
struct calendar {
	int64_t wall_ms;
	const char *stamp; /* The last one. */
	int64_t minute_ms;
};

static bool has_shape(const char *text, const char *shape)
{
	for (; *shape; text++, shape++)
		if (*shape == '9' ? !isdigit((unsigned char)*text)
				  : !*text || (*shape != '.' && *shape != *text))
			return false;
	return true;
}

static int number_at(const char *stamp, size_t place)
{
	return (int)strtol(stamp + place, NULL, 10);
}

/* The latest such minute that is not in the future, but for a clock that was set back a little.
 * Returns 0 if there is none. */
static int64_t minute_of(const char *stamp, int64_t wall_ms)
{
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	time_t latest = (wall_ms + 24 * UF_HOUR) / UF_SECOND;
	struct tm today;
	int month = 0;

	while (month < 12 && strncmp(stamp, &months[(size_t)month * 3], 3) != 0)
		month++;
	if (month == 12 || !localtime_r(&latest, &today))
		return 0;
	for (int year = today.tm_year; year >= today.tm_year - 1; year--) {
		time_t seconds = mktime(&(struct tm){ .tm_year = year,
						      .tm_mon = month,
						      .tm_mday = number_at(stamp, DAY_AT),
						      .tm_hour = number_at(stamp, HOUR_AT),
						      .tm_min = number_at(stamp, MINUTE_AT),
						      .tm_isdst = -1 });

		if (seconds > 0 && seconds <= latest)
			return seconds * UF_SECOND;
	}
	return 0;
}

static int64_t time_of(struct calendar *calendar, const char *stamp)
{
	if (!calendar->stamp || strncmp(stamp, calendar->stamp, SECOND_AT) != 0)
		calendar->minute_ms = minute_of(stamp, calendar->wall_ms);
	calendar->stamp = stamp;
	if (!calendar->minute_ms)
		return 0;
	return calendar->minute_ms + number_at(stamp, SECOND_AT) * UF_SECOND +
	       number_at(stamp, MICROSECOND_AT) / 1000;
}

/* OpenSM has no level for warnings, and gives its first line all the levels that are on. */
static enum uf_log_level level_of(unsigned long flags, const char *text)
{
	if ((flags & ~SYSLOG_BIT) == ERROR_BIT)
		return strstr(text, "unifabric: warning: ") || strstr(text, "WARN") ? UF_LOG_WARNING
										    : UF_LOG_ERROR;
	return flags & (INFO_BIT | SYSLOG_BIT) ? UF_LOG_INFO : UF_LOG_DEBUG;
}

struct uf_log_lines uf_opensm_log_parse(struct uf_arena *arena, char *text, int64_t wall_ms)
{
	struct uf_lines reader = { .rest = text };
	struct calendar calendar = { .wall_ms = wall_ms };
	struct uf_log_line line = { .level = UF_LOG_INFO };
	struct uf_log_lines lines = { 0 };

	while ((line.text = uf_lines_next(&reader))) {
		const char *flags = has_shape(line.text, STAMP) ? strchr(line.text, ']') : NULL;

		if (flags && has_shape(flags, FLAGS)) {
			line.time_ms = time_of(&calendar, line.text);
			line.text = flags + strlen(FLAGS);
			line.level = level_of(strtoul(flags + FLAGS_AT, NULL, 16), line.text);
		}
		if (*line.text)
			UF_APPEND(arena, &lines, line);
	}
	return lines;
}
