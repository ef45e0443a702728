/* A process's recent events, and the outputs that are told of them. Any thread may call these
 * functions, and none but the last waits for a receiver, a disk or a cluster. */
#pragma once

#include <stdio.h>

#include "common/model/event.h"
#include "k8s-sync/setup.h"

enum { UF_JOURNAL_LENGTH = 1024 };

struct uf_journal;

/* The sync makes one, and configures it whenever it has loaded a setup. */
int uf_journal_new(struct uf_journal **journal, struct uf_error *err);

/* It keeps no pointer to 'setup'. */
void uf_journal_configure(struct uf_journal *journal, const struct uf_setup *setup);

/* Copies 'event', cleans its text, and sets its ID, time and reporter. */
void uf_journal_add(struct uf_journal *journal, const struct uf_event *event);

/* Copies the events that it still has to 'arena', oldest first. */
struct uf_events uf_journal_recent(struct uf_journal *journal, struct uf_arena *arena);

/* Writes how each output fares, in Prometheus's text format. */
void uf_journal_write_metrics(struct uf_journal *journal, FILE *out);

/* Gives the outputs less than a second to send what is left. Accepts NULL. */
void uf_journal_free(struct uf_journal *journal);
