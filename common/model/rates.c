#include "common/model/rates.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

static const char *const speed_names[] = {
	[UF_IB_SDR] = "SDR",	 [UF_IB_DDR] = "DDR", [UF_IB_QDR] = "QDR",
	[UF_IB_FDR10] = "FDR10", [UF_IB_FDR] = "FDR", [UF_IB_EDR] = "EDR",
	[UF_IB_HDR] = "HDR",	 [UF_IB_NDR] = "NDR", [UF_IB_XDR] = "XDR",
};

/* Without the bits of the line's code. */
static const uint32_t lane_megabits[] = {
	[UF_IB_SDR] = 2000,    [UF_IB_DDR] = 4000,   [UF_IB_QDR] = 8000,
	[UF_IB_FDR10] = 10000, [UF_IB_FDR] = 13636,  [UF_IB_EDR] = 25000,
	[UF_IB_HDR] = 50000,   [UF_IB_NDR] = 100000, [UF_IB_XDR] = 200000,
};

const char *uf_ib_speed_name(enum uf_ib_speed speed)
{
	return speed < UF_COUNT(speed_names) ? speed_names[speed] : NULL;
}

enum uf_ib_speed uf_ib_speed_named(const char *word, size_t length)
{
	for (enum uf_ib_speed speed = UF_IB_XDR; speed; speed--) {
		const char *name = speed_names[speed];
		size_t same = 0;

		while (same < length && toupper((unsigned char)word[same]) == name[same])
			same++;
		if (same == length && !name[same])
			return speed;
	}
	return UF_IB_SPEED_UNKNOWN;
}

long uf_rate_lanes(const char *width)
{
	long lanes = strtol(uf_or(width, ""), NULL, 10);

	return MAX(lanes, 0);
}

static enum uf_ib_speed ib_speed_of(const char *speed)
{
	return speed ? uf_ib_speed_named(speed, strlen(speed)) : UF_IB_SPEED_UNKNOWN;
}

double uf_rate_pace(const char *speed)
{
	char *unit;
	double number = strtod(uf_or(speed, ""), &unit);

	if (number > 0)
		return *unit == 'G' ? number * 1000 : number;
	return lane_megabits[ib_speed_of(speed)];
}

double uf_rate_megabits(const char *width, const char *speed)
{
	return uf_rate_pace(speed) * (ib_speed_of(speed) ? (double)uf_rate_lanes(width) : 1);
}

const char *uf_rate_text(struct uf_arena *arena, const char *width, const char *speed)
{
	return (width && speed ? uf_sprintf(arena, "%s %s", width, speed) : width ?: speed) ?: "";
}
