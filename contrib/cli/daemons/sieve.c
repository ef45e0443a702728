#include "contrib/cli/daemons/sieve.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "common/model/names.h"

/* Stricter than what reads the server's times: a typo must not select another day. */
bool uf_parse_rfc3339(const char *text, int64_t *ms)
{
	struct tm parts = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &parts);
	int64_t fraction = 0;

	rest = rest && *rest && strchr("Tt ", *rest) ? strptime(rest + 1, "%T", &parts) : NULL;
	if (rest && *rest == '.')
		for (int64_t weight = 100; isdigit((unsigned char)*++rest); weight /= 10)
			fraction += (*rest - '0') * weight;
	if (rest)
		rest = uf_same(rest, "z") ? "" : strptime(rest, "%z", &parts);
	if (!rest || *rest)
		return false;

	int64_t offset_s = parts.tm_gmtoff;
	int day = parts.tm_mday;

	/* 0 stands for a time that was not given. */
	*ms = (timegm(&parts) - offset_s) * UF_SECOND + fraction ?: 1;
	return parts.tm_mday == day;
}

bool uf_parse_past_time(const char *text, int64_t now_ms, int64_t *ms)
{
	struct uf_error ignored;
	int64_t ago_ms;

	if (uf_parse_rfc3339(text, ms))
		return true;
	if (uf_parse_duration(text, &ago_ms, &ignored) < 0)
		return false;
	*ms = now_ms - ago_ms;
	return true;
}

static int parse_time(struct uf_cli *cli, const char *flag, const char *text, int64_t now_ms,
		      int64_t *ms)
{
	if (text && !uf_parse_past_time(text, now_ms, ms))
		return uf_cli_misuse(
			cli,
			"%s: '%.80s' is neither a duration such as 90s, 15m or 48h nor "
			"a time such as 2026-01-31T08:00:00Z",
			flag, text);
	return 0;
}

int uf_sieve_parse(struct uf_cli *cli, int64_t now_ms, struct uf_sieve *sieve)
{
	const char *severity = uf_cli_flag(cli, UF_FLAG_SEVERITY);

	*sieve = (struct uf_sieve){ .devices = cli->flags[UF_FLAG_DEVICE] };
	if (severity && !(sieve->least = uf_severity_named(severity)))
		return uf_cli_misuse(cli,
				     "--severity: '%.80s' is not info, warning, minor or critical",
				     severity);

	int status = parse_time(cli, "--since", uf_cli_flag(cli, UF_FLAG_SINCE), now_ms,
				&sieve->since_ms)
			     ?: parse_time(cli, "--until", uf_cli_flag(cli, UF_FLAG_UNTIL), now_ms,
					   &sieve->until_ms);

	if (!status && sieve->until_ms && sieve->since_ms > sieve->until_ms)
		return uf_cli_misuse(cli, "--since is later than --until");
	return status;
}

bool uf_sieve_is_open(const struct uf_sieve *sieve)
{
	return !sieve->devices.n && !sieve->least && !sieve->since_ms && !sieve->until_ms;
}

/* A name may itself hold brackets, and a host answers to its short name. */
static bool is_called(const char *name, const char *pattern)
{
	size_t length = strlen(pattern);

	return name &&
	       (!fnmatch(pattern, name, FNM_CASEFOLD) ||
		(!strncasecmp(name, pattern, length) && (!name[length] || name[length] == '.')));
}

/* The SwitchEndpoint of an InfiniBand switch is called ib-GUID. */
static bool is_end(struct uf_end end, const char *pattern)
{
	uint64_t guid;

	return is_called(end.device, pattern) || is_called(end.id, pattern) ||
	       (uf_guid_parse(uf_after(pattern, UF_IB_SWITCH_PREFIX) ?: pattern, &guid) &&
		uf_same(uf_guid_text(guid).text, end.id));
}

static bool concerns(const struct uf_event *event, const char *pattern)
{
	UF_EACH (host, event->hosts)
		if (is_called(*host, pattern))
			return true;
	return is_end(event->at, pattern) || is_end(event->peer, pattern);
}

bool uf_sieve_passes_event(const struct uf_sieve *sieve, const struct uf_event *event)
{
	/* A severity of a later version may be the worst of all. */
	if ((event->severity && event->severity < sieve->least) ||
	    (sieve->since_ms && event->at_ms < sieve->since_ms) ||
	    (sieve->until_ms && event->at_ms > sieve->until_ms))
		return false;
	UF_EACH (pattern, sieve->devices)
		if (concerns(event, *pattern))
			return true;
	return !sieve->devices.n;
}

bool uf_sieve_passes_alarm(const struct uf_sieve *sieve, const struct uf_alarm_status *alarm)
{
	return uf_sieve_passes_event(sieve, &(struct uf_event){ .at_ms = alarm->since_ms,
								.severity = alarm->severity,
								.at = alarm->at,
								.peer = alarm->peer,
								.hosts = alarm->hosts });
}
