/* Times are milliseconds in an int64_t. These machines take the time and read no clock. */
#pragma once

#include "common/base/util.h"

#define UF_SECOND INT64_C(1000)
#define UF_MINUTE (60 * UF_SECOND)
#define UF_HOUR (60 * UF_MINUTE)
#define UF_NEVER INT64_MAX

/* Reads RFC 3339, with any offset, as the time since the epoch. Returns false for NULL too. */
bool uf_time_parse(const char *text, int64_t *ms);

/* 'ms' since the epoch as in "2026-01-31T08:00:00", which is UTC and lacks the Z, or as "". */
struct uf_time_text {
	char text[40];
};
struct uf_time_text uf_time_text(int64_t ms);

/* Spaces out retries. All zero is ready. */
struct uf_backoff {
	int64_t delay_ms;
	int64_t due_ms; /* Do not try before this. */
};

/* Notes a failure. The delay starts at 100 ms and doubles up to 'longest_ms'. */
void uf_backoff_fail(struct uf_backoff *backoff, int64_t longest_ms, int64_t now_ms);

/* Holds changes back until they pause. All zero is idle. */
struct uf_settle {
	bool pending;
	int64_t first_ms, last_ms;
};

void uf_settle_touch(struct uf_settle *settle, int64_t now_ms);

/* Returns when to act: 'quiet_ms' after the last change, but at most 'longest_ms' after the first,
 * so that a flapping link cannot hold everything back. UF_NEVER while idle. */
int64_t uf_settle_due(const struct uf_settle *settle, int64_t quiet_ms, int64_t longest_ms);
