#include "common/base/timing.h"

enum { FIRST_DELAY_MS = 100 };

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
