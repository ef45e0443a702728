/* Lists a collection page by page, so that no more than one page is ever held as JSON. */
#pragma once

#include "k8s-sync/kinds.h"

struct uf_listing {
	/* The caller sets these, zeroes the rest, and keeps the struct until the listing ends. */
	struct uf_client *client;
	const struct uf_kind *kind;
	const char *namespace;
	const char *only; /* The one name to list, or NULL for all. */
	/* 'item' is lent. A negative result ends the listing as out of memory. */
	int (*on_item)(void *context, const cJSON *item);
	/* 'version' is the list's resourceVersion, or NULL on a failure that 'reply' explains. */
	void (*on_end)(void *context, const char *version, const struct uf_reply *reply);
	void *context;
	const char *only_field; /* What 'only' is the value of. NULL: the name. */

	struct uf_call *call;
};

/* Returns the path of what 'listing' covers, with 'query' after it. A watch uses it too. */
char *uf_listing_path(struct uf_arena *arena, const struct uf_listing *listing, const char *query);

/* Returns 0 or -ENOMEM. */
int uf_listing_start(struct uf_listing *listing);

/* Ends the listing, if it is under way, with no further callback. */
void uf_listing_cancel(struct uf_listing *listing);

/* Lists and waits, for programs with nothing else to do. 'on_end' is not used. A failure gives
 * -ENOENT if the server does not know the kind, and else -EIO. */
int uf_listing_run(struct uf_listing *listing, struct uf_error *err);
