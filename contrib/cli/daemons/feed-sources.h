/* Fills a feed from the cluster and the daemons, without waiting. */
#pragma once

#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/daemons/feed.h"
#include "k8s-sync/cache.h"

/* Returns a replica of the cluster's Events that adds to 'feed', for the caller to run and close.
 */
struct uf_cache uf_feed_cache(struct uf_feed *feed, const struct uf_cli *cli);

/* The first asks each daemon for its next events, as question 0, and the second adds what one has
 * answered. */
void uf_feed_ask(struct uf_daemons *daemons);
void uf_feed_collect(struct uf_feed *feed, struct uf_daemon *daemon);
