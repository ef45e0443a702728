/* Which alarms and events the user wants to see. */
#pragma once

#include "common/model/alarm.h"
#include "common/model/event.h"
#include "contrib/cli/cli.h"

#define UF_TAKES_SIEVE UF_TAKES(DEVICE), UF_TAKES(SEVERITY), UF_TAKES(SINCE), UF_TAKES(UNTIL)

/* All zero passes everything. */
struct uf_sieve {
	struct uf_strings devices; /* Names, IDs or globs, of which one must match. */
	enum uf_severity least;
	int64_t since_ms, until_ms;
};

bool uf_parse_rfc3339(const char *text, int64_t *ms);

/* The same, or a duration before 'now_ms'. */
bool uf_parse_past_time(const char *text, int64_t now_ms, int64_t *ms);

/* Fills 'sieve' from the flags. Durations count back from 'now_ms'. */
int uf_sieve_parse(struct uf_cli *cli, int64_t now_ms, struct uf_sieve *sieve);

bool uf_sieve_is_open(const struct uf_sieve *sieve);

/* An alarm's time is when it began. */
bool uf_sieve_passes_alarm(const struct uf_sieve *sieve, const struct uf_alarm_status *alarm);
bool uf_sieve_passes_event(const struct uf_sieve *sieve, const struct uf_event *event);
