#include "k8s-sync/list.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/codec.h"

/* cJSON needs about six times the size of a page, and a switch with many ports is 20 kB. */
enum { PAGE_ITEMS = 100, BULKY_PAGE_ITEMS = 25 };
#define PAGE_TIMEOUT_MS (30 * UF_SECOND)

static int ask_for_page(struct uf_listing *listing, const char *token);

char *uf_listing_path(struct uf_arena *arena, const struct uf_listing *listing, const char *query)
{
	const char *path = uf_kind_path(arena, listing->kind, listing->namespace, NULL);

	if (!path || !query)
		return NULL;
	if (!listing->only)
		return uf_sprintf(arena, "%s?%s", path, query);
	return uf_sprintf(arena, "%s?%s&fieldSelector=%s%%3D%s", path, query,
			  uf_or(listing->only_field, "metadata.name"), listing->only);
}

static void end_badly(struct uf_listing *listing, const char *problem)
{
	struct uf_reply reply = { 0 };

	uf_error_set(&reply.problem, "%s", problem);
	listing->on_end(listing->context, NULL, &reply);
}

static void on_page(void *context, const struct uf_reply *reply)
{
	struct uf_listing *listing = context;
	const cJSON *meta = cJSON_GetObjectItemCaseSensitive(reply->json, "metadata");
	const cJSON *items = cJSON_GetObjectItemCaseSensitive(reply->json, "items"), *item;
	const char *version = uf_json_string(meta, "resourceVersion");
	const char *token = uf_or(uf_json_string(meta, "continue"), NULL);

	listing->call = NULL;
	if (!uf_reply_ok(reply)) {
		listing->on_end(listing->context, NULL, reply);
		return;
	}
	if (!version || !items) {
		end_badly(listing, "the answer is not a Kubernetes list");
		return;
	}
	cJSON_ArrayForEach (item, items) {
		if (listing->on_item(listing->context, item) < 0) {
			end_badly(listing, "out of memory");
			return;
		}
	}
	if (!token)
		listing->on_end(listing->context, version, reply);
	else if (ask_for_page(listing, token) < 0)
		end_badly(listing, "out of memory");
}

static int ask_for_page(struct uf_listing *listing, const char *token)
{
	struct uf_arena arena = { 0 };
	int items = listing->kind->bulky ? BULKY_PAGE_ITEMS : PAGE_ITEMS;
	char *escaped = uf_url_escape(token);
	const char *query = escaped ? uf_sprintf(&arena, "limit=%d%s%s", items,
						 *token ? "&continue=" : "", escaped)
				    : NULL;
	struct uf_request request = {
		.method = "GET",
		.path = uf_listing_path(&arena, listing, query),
		.accept = listing->kind->metadata_only ? UF_ACCEPT_METADATA("List") : NULL,
		.timeout_ms = PAGE_TIMEOUT_MS,
		.on_reply = on_page,
		.context = listing,
	};

	listing->call = request.path ? uf_client_send(listing->client, &request) : NULL;
	free(escaped);
	uf_arena_free(&arena);
	return listing->call ? 0 : -ENOMEM;
}

static bool is_foreign(const struct uf_kind *kind, const cJSON *discovery)
{
	const cJSON *resource;

	cJSON_ArrayForEach (resource, cJSON_GetObjectItemCaseSensitive(discovery, "resources"))
		if (uf_same(uf_json_string(resource, "name"), kind->plural))
			return !uf_is_in_our_category(resource);
	return false;
}

/* If discovery is refused or finds nothing, the list itself may work, or else says better why not.
 */
static void on_discovery(void *context, const struct uf_reply *reply)
{
	struct uf_listing *listing = context;

	listing->call = NULL;
	if (!uf_reply_ok(reply) && reply->status != 403 && reply->status != 404)
		listing->on_end(listing->context, NULL, reply);
	else if (is_foreign(listing->kind, reply->json))
		listing->on_end(listing->context, NULL,
				&(struct uf_reply){ .status = UF_STATUS_FOREIGN_KIND });
	else if (ask_for_page(listing, "") < 0)
		end_badly(listing, "out of memory");
}

/* The Go Unifabric has a FabricNode of the same group and version. Its objects would read as hosts
 * that nobody publishes, which the leader deletes. */
int uf_listing_start(struct uf_listing *listing)
{
	struct uf_request request = {
		.method = "GET", .path = UF_API_PATH, .on_reply = on_discovery, .context = listing
	};

	if (listing->kind != &uf_host_kind)
		return ask_for_page(listing, "");
	listing->call = uf_client_send(listing->client, &request);
	return listing->call ? 0 : -ENOMEM;
}

void uf_listing_cancel(struct uf_listing *listing)
{
	uf_call_cancel(listing->call);
	listing->call = NULL;
}

/* A listing that someone waits for. */
struct wait {
	const struct uf_listing *listing;
	struct uf_error *err;
	int rc;
};

static int pass_item(void *context, const cJSON *item)
{
	const struct wait *wait = context;

	return wait->listing->on_item(wait->listing->context, item);
}

static void end_wait(void *context, const char *version, const struct uf_reply *reply)
{
	struct wait *wait = context;

	if (version)
		return;
	uf_kind_explain(wait->listing->kind, wait->listing->client, reply, wait->err);
	wait->rc = reply->status == 404 ? -ENOENT : -EIO;
}

int uf_listing_run(struct uf_listing *listing, struct uf_error *err)
{
	struct wait wait = { listing, err, 0 };
	struct uf_listing running = *listing;

	running.on_item = pass_item;
	running.on_end = end_wait;
	running.context = &wait;
	if (uf_listing_start(&running) < 0)
		return uf_no_memory(err);
	while (running.call)
		uf_client_poll(running.client, -1, UF_SECOND);
	return wait.rc;
}
