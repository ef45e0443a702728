#include "common/alarms/peers.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/scan/subnet.h"

/* These only order the rates of one technology. Both give 0 for what is not known. */

static double pace(const char *speed)
{
	char *unit;
	double number = strtod(uf_or(speed, ""), &unit);

	if (number > 0)
		return *unit == 'G' ? number * 1000 : number;
	return speed ? uf_ib_speed_named(speed, strlen(speed)) : 0;
}

static long lanes(const char *width)
{
	return strtol(uf_or(width, ""), NULL, 10);
}

static bool same_rate(const struct uf_rate *a, const struct uf_rate *b)
{
	return uf_same(a->speed, b->speed) && uf_same(a->width, b->width);
}

static bool is_peer(const struct uf_rate *other, const struct uf_rate *link)
{
	return other != link && other->sort == link->sort && (other->speed || other->width);
}

const struct uf_rate *uf_compare_with_peers(struct uf_rates links, const struct uf_rate *link,
					    int64_t least)
{
	const struct uf_rate *norm = NULL;
	size_t lead = 0, all = 0, agreeing = 0;

	/* Boyer and Moore's vote: if any rate has a majority, it is the one that is left. */
	UF_EACH (other, links) {
		if (!is_peer(other, link))
			continue;
		norm = lead ? norm : other;
		lead = same_rate(other, norm) ? lead + 1 : lead - 1;
		all++;
	}
	if (!norm || same_rate(norm, link))
		return NULL;
	UF_EACH (other, links)
		agreeing += is_peer(other, link) && same_rate(other, norm);

	bool slower = pace(link->speed) > 0 && pace(link->speed) < pace(norm->speed);
	bool narrower = lanes(link->width) > 0 && lanes(link->width) < lanes(norm->width);

	return 2 * agreeing > all && (int64_t)agreeing >= least && (slower || narrower) ? norm
											: NULL;
}
