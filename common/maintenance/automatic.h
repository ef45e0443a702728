/* Which link to drain for its errors. */
#pragma once

#include "common/config/config.h"
#include "common/maintenance/grounds.h"
#include "common/model/alarm.h"

/* When the alarm will have lasted long enough, since the epoch, or UF_NEVER if it is not of a
 * link's errors, or somebody has acknowledged it. */
int64_t uf_alarm_ripe_ms(const struct uf_alarm *alarm, const struct uf_maintenance_config *config);

/* Whether the limit leaves room for one more. Those that were refused count. */
bool uf_automatic_has_room(struct uf_maintenances all, const struct uf_maintenance_config *config);

/* Sets '*draft' to a maintenance for the oldest of 'ripe' whose link is in none yet and can be
 * spared, or returns false. It lives in 'arena', where a failure shows, and lends from the alarm.
 */
bool uf_automatic_choose(struct uf_arena *arena, const struct uf_grounds *grounds,
			 struct uf_maintenances all, struct uf_alarms ripe,
			 struct uf_maintenance *draft);
