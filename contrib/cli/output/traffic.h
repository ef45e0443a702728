/* Draws the items of /api/v1/traffic and /api/v1/groups, which are untrusted. */
#pragma once

#include <cJSON.h>

#include "contrib/cli/output/canvas.h"

enum { UF_TOP_LENGTH = 10 };

/* From these on, a figure is marked. */
#define UF_HOT_LOAD 0.9
#define UF_HOT_CONGESTION 0.1

/* Negative if it is not known, or is absurd. */
double uf_traffic_figure(const cJSON *item);

/* The same of a member, and as a count that is then 0. */
double uf_figure(const cJSON *json, const char *key);
size_t uf_tally(const cJSON *json, const char *key);

/* Such a figure of bytes per second in bits, as links are sold. */
const char *uf_traffic_rate(struct uf_arena *arena, double bytes);

/* One source's heading, traffic map and top lists, each of at most 'length' devices. */
void uf_draw_traffic(struct uf_canvas *canvas, const cJSON *item, size_t length);

/* The first 'length' of the array 'groups', and with 'fully' a sentence about each. */
void uf_draw_groups(struct uf_canvas *canvas, const cJSON *groups, size_t length, bool fully);
