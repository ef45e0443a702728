#include "common/base/timing.h"

#include <time.h>

enum { FIRST_DELAY_MS = 100 };

struct uf_time_text uf_time_text(int64_t ms)
{
	struct uf_time_text result = { "" };
	time_t seconds = ms / UF_SECOND;
	struct tm parts;

	if (!gmtime_r(&seconds, &parts) ||
	    !strftime(result.text, sizeof(result.text), "%FT%T", &parts))
		*result.text = '\0';
	return result;
}

bool uf_time_parse(const char *text, int64_t *ms)
{
	struct tm time = { 0 }, zone = { 0 };
	const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &time) : NULL;
	int64_t fraction_ms = 0;

	if (rest && *rest == '.')
		for (int weight = 100; *++rest >= '0' && *rest <= '9'; weight /= 10)
			fraction_ms += (*rest - '0') * weight;
	if (!rest || !(rest = strptime(rest, "%z", &zone)) || *rest)
		return false;
	*ms = (timegm(&time) - zone.tm_gmtoff) * UF_SECOND + fraction_ms;
	return true;
}

void uf_backoff_fail(struct uf_backoff *backoff, int64_t longest_ms, int64_t now_ms)
{
	backoff->delay_ms = MIN(MAX(backoff->delay_ms * 2, FIRST_DELAY_MS), longest_ms);
	backoff->due_ms = now_ms + backoff->delay_ms;
}

void uf_settle_touch(struct uf_settle *settle, int64_t now_ms)
{
	if (!settle->pending)
		settle->first_ms = now_ms;
	settle->pending = true;
	settle->last_ms = now_ms;
}

int64_t uf_settle_due(const struct uf_settle *settle, int64_t quiet_ms, int64_t longest_ms)
{
	if (!settle->pending)
		return UF_NEVER;
	return MIN(settle->last_ms + quiet_ms, settle->first_ms + longest_ms);
}
