/* An agent's link to a monitor. One thread uses a liaison, and several liaisons may share a
 * monitor. It works whether or not a source has that monitor open, and never waits for long. */
#pragma once

#include "common/telemetry/symptoms.h"
#include "k8s-sync/monitor/monitor.h"

struct uf_liaison;

/* 'scope' and 'cluster' are as for uf_monitor_open(). Close it before 'monitors' is freed. */
int uf_liaison_open(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_liaison **liaison, struct uf_error *err);
void uf_liaison_close(struct uf_liaison *liaison); /* Accepts NULL. */

/* Whether uf_liaison_take() has anything new to say. It reads one atomic. */
bool uf_liaison_has_news(const struct uf_liaison *liaison);

/* Copies all the symptoms to 'arena', by object and then in an order that does not change, and
 * ends the news. Returns 0, -ENOMEM (the news stays), or -EAGAIN if what is stored must be
 * left as it is: the monitor has no ports, or has yet to take in uf_liaison_restore(). */
int uf_liaison_take(struct uf_liaison *liaison, struct uf_arena *arena,
		    struct uf_owned_symptoms *symptoms);

/* Hands over the stored symptoms, whenever this agent starts to speak for the ports. Each stays
 * until a whole window has been watched without it. They are copied. News follows, even if there
 * were none. Returns 0 or -ENOMEM. */
int uf_liaison_restore(struct uf_liaison *liaison, struct uf_owned_symptoms stored);

/* These take the arena, and replace what was given before. One that has failed is ignored. */
void uf_liaison_set_groups(struct uf_liaison *liaison, struct uf_group_input *input);
void uf_liaison_set_alarms(struct uf_liaison *liaison, struct uf_alarm_counts *counts);
