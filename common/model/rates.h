/* The width and speed of a link, as a SwitchEndpoint spells them: "4x", and "HDR" or "400G". Either
 * may be NULL, and what is not known gives 0. */
#pragma once

#include "common/base/arena.h"

enum uf_ib_speed {
	UF_IB_SPEED_UNKNOWN,
	UF_IB_SDR,
	UF_IB_DDR,
	UF_IB_QDR,
	UF_IB_FDR10,
	UF_IB_FDR,
	UF_IB_EDR,
	UF_IB_HDR,
	UF_IB_NDR,
	UF_IB_XDR,
};

/* Returns "HDR" and the like, or NULL. */
const char *uf_ib_speed_name(enum uf_ib_speed speed);

/* The reverse of uf_ib_speed_name(), in any letter case. */
enum uf_ib_speed uf_ib_speed_named(const char *word, size_t length);

long uf_rate_lanes(const char *width);

/* Megabits of data a second: on InfiniBand of each lane, and on Ethernet of the port. A number
 * with no unit counts megabits. */
double uf_rate_pace(const char *speed);

/* The same for the whole link. */
double uf_rate_megabits(const char *width, const char *speed);

/* Such as "4x HDR". It is never NULL. */
const char *uf_rate_text(struct uf_arena *arena, const char *width, const char *speed);
