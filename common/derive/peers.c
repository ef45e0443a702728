#include "common/derive/peers.h"

#include "common/base/text.h"
#include "common/model/rates.h"

bool uf_same_rate(const struct uf_rate *a, const struct uf_rate *b)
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
		lead = uf_same_rate(other, norm) ? lead + 1 : lead - 1;
		all++;
	}
	if (!norm || uf_same_rate(norm, link))
		return NULL;
	UF_EACH (other, links)
		agreeing += is_peer(other, link) && uf_same_rate(other, norm);

	bool slower = uf_rate_pace(link->speed) > 0 &&
		      uf_rate_pace(link->speed) < uf_rate_pace(norm->speed);
	bool narrower = uf_rate_lanes(link->width) > 0 &&
			uf_rate_lanes(link->width) < uf_rate_lanes(norm->width);

	return 2 * agreeing > all && (int64_t)agreeing >= least && (slower || narrower) ? norm
											: NULL;
}
