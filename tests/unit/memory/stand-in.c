#include "tests/unit/memory/stand-in.h"

#include <utlist.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "tests/unit/memory/shortage.h"

enum { ROUND_TRIP_MS = 5 };

struct uf_call {
	struct uf_call *next;
	struct uf_arena arena;
	struct uf_request request;
	long seen; /* The version up to which a watch has had its events. */
	bool gone, hangs;
};

struct uf_client {
	struct uf_call *calls;
};

struct stand_in stand_in;
static cJSON *events; /* Every one so far, each under the path of its object. */

int64_t uf_monotonic_ms(void)
{
	return stand_in.now_ms;
}

int64_t uf_wall_ms(void)
{
	return INT64_C(1700000000000) + stand_in.now_ms;
}

static void keep_event(const char *type, const char *path, const cJSON *object)
{
	cJSON *event = cJSON_AddObjectToObject(events, path);

	cJSON_AddNumberToObject(event, "version", (double)stand_in.store.version);
	cJSON_AddStringToObject(event, "type", type);
	cJSON_AddItemToObject(event, "object", cJSON_Duplicate(object, true));
}

void stand_in_open(void (*on_write)(const struct uf_request *request))
{
	stand_in = (struct stand_in){ .now_ms = 1000000, .on_write = on_write };
	store_open(&stand_in.store);
	stand_in.store.on_change = keep_event;
	events = cJSON_CreateObject();
}

void stand_in_close(void)
{
	store_close(&stand_in.store);
	cJSON_Delete(events);
}

void stand_in_write(const char *method, const char *path, const char *body)
{
	cJSON *answer;

	assert_int_equal(store_serve(&stand_in.store,
				     &(struct uf_request){ method, path, .body = body }, &answer),
			 200);
	cJSON_Delete(answer);
}

static bool has_memory(void)
{
	void *volatile block = malloc(1);
	bool has = block;

	free(block);
	return has;
}

int uf_client_open(const struct uf_client_options *options UF_UNUSED, struct uf_client **client,
		   struct uf_error *err)
{
	*client = calloc(1, sizeof(**client));
	return *client ? 0 : uf_no_memory(err);
}

void uf_client_close(struct uf_client *client)
{
	struct uf_call *call, *next;

	if (!client)
		return;
	LL_FOREACH_SAFE (client->calls, call, next)
		uf_arena_free(&call->arena);
	free(client);
}

size_t uf_client_failures(const struct uf_client *client UF_UNUSED)
{
	return 0;
}

const char *uf_client_server(const struct uf_client *client UF_UNUSED)
{
	return "the stand-in";
}

struct uf_call *uf_client_send(struct uf_client *client, const struct uf_request *request)
{
	if (!has_memory())
		return NULL;
	shortage_spare(true);

	struct uf_arena arena = { 0 };
	struct uf_call *call = UF_NEW(&arena, struct uf_call, 1);
	const char *version = strstr(request->path, "resourceVersion=");

	require(call);
	call->request = *request;
	call->request.path = uf_strdup(&arena, request->path);
	call->request.body = uf_strdup(&arena, request->body);
	call->seen = version ? strtol(strchr(version, '=') + 1, NULL, 10) : 0;
	call->arena = arena;
	LL_APPEND(client->calls, call);
	shortage_spare(false);
	return call;
}

void uf_call_cancel(struct uf_call *call)
{
	if (!call)
		return;
	require(!call->gone);
	call->gone = true;
}

static void end(struct uf_call *call, const struct uf_reply *reply)
{
	stand_in.idle = false;
	call->gone = true;
	call->request.on_reply(call->request.context, reply);
}

static void answer(struct uf_call *call)
{
	cJSON *json;

	shortage_spare(true);

	struct uf_reply reply = { .status = store_serve(&stand_in.store, &call->request, &json) };

	if (uf_reply_ok(&reply) && call->request.body)
		stand_in.on_write(&call->request);
	shortage_spare(false);
	reply.json = has_memory() ? json : NULL;
	end(call, &reply);
	cJSON_Delete(json);
}

static void admit(struct uf_call *call)
{
	struct uf_reply verdict = { .status = 200 };

	if (stand_in.admit && call->request.body)
		verdict = stand_in.admit(&call->request);
	call->hangs = verdict.status == STAND_IN_HANGS;
	if (verdict.status == 200)
		answer(call);
	else if (!call->hangs)
		end(call, &verdict);
}

static void stream(struct uf_call *call)
{
	const cJSON *event;

	cJSON_ArrayForEach (event, events) {
		long version = event->child->valueint;

		if (call->gone || version <= call->seen ||
		    !store_covers(call->request.path, event->string))
			continue;
		call->seen = version;
		stand_in.idle = false;
		if (has_memory())
			call->request.on_event(call->request.context, event);
		else
			end(call, &(struct uf_reply){ .problem = { "out of memory" } });
	}
}

void uf_client_poll(struct uf_client *client, int wake_fd UF_UNUSED, int64_t timeout_ms)
{
	struct uf_call *call;

	stand_in.idle = true;
	LL_FOREACH (client->calls, call) {
		if (!call->gone && call->request.on_event)
			stream(call);
		else if (!call->gone && !call->hangs)
			admit(call);
	}
	stand_in.now_ms += stand_in.idle ? MAX(timeout_ms, ROUND_TRIP_MS) : ROUND_TRIP_MS;
}
