/* The facts of one switch, port or neighbour, in a single allocation for free(), since a hook holds
 * those of some 30,000. NULL is none. */
#pragma once

#include "lldpd-hook/gnmi/dialect.h"

/* Lends a fact until the next is set, or returns NULL. */
const char *uf_facts_get(const char *facts, enum uf_fact fact);

/* An empty 'text' removes the fact, which cannot fail. Returns 0 or -ENOMEM. */
int uf_facts_set(char **facts, enum uf_fact fact, const char *text);
