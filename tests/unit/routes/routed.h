/* A site with two spines and forwarding tables. */
#pragma once

#include "common/routes/routes.h"
#include "common/routes/terminals.h"
#include "tests/unit/infiniband/site.h"

/* Each leaf has it on its last port but one. */
enum { SECOND_SPINE = SPINE + 0x10 };

struct site *site_with_two_spines(unsigned hosts, unsigned rails);

/* Gives out LIDs in the order of the nodes, and spreads them over the shortest ways. */
struct uf_routes *site_route(struct site *site, unsigned lmc);

/* Of the site's next view. Clear it. */
struct uf_cabling site_cabling(struct site *site);

/* Lends the entry of a switch for the first LID of a node. */
uint8_t *route_entry(struct uf_routes *routes, uint64_t at, uint64_t to);
