/* Turns a reply into leaves, whether the switch sent them one by one or as JSON trees. */
#pragma once

#include "common/base/error.h"

enum { UF_DEPTH_LIMIT = 32 };

/* A step is an element's name without its module, or the key of a list's entry. Nothing here has
 * been cleaned. */
struct uf_gnmi_leaf {
	const char *steps[UF_DEPTH_LIMIT];
	size_t depth;
	const char *value; /* NULL if all that lies at and under the path is deleted. */
	bool empty;	   /* There is no value, since it is an empty JSON object. */
};

struct uf_leaf_reader {
	/* 'leaf' is lent. An error ends the reading, and is passed on. */
	int (*read)(void *context, const struct uf_gnmi_leaf *leaf, struct uf_error *err);
	void *context;
};

/* Reads a GetResponse, or else a SubscribeResponse. Sets '*synced' if the switch has now told all
 * once. */
int uf_flatten(const uint8_t *message, size_t size, bool is_get, struct uf_leaf_reader reader,
	       bool *synced, struct uf_error *err);
