/* The lines of OpenSM's log file. */
#pragma once

#include "common/logs/excerpt.h"

/* Cuts up 'text', which the lines point into. OpenSM writes the local time without a year, which is
 * taken from 'wall_ms'. A line with no stamp goes on from the one before, and has its time and
 * level. A failure shows in 'arena'. */
struct uf_log_lines uf_opensm_log_parse(struct uf_arena *arena, char *text, int64_t wall_ms);
