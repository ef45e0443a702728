#include "k8s-sync/client/client.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "common/base/text.h"
#include "k8s-sync/client/credentials.h"
#include "k8s-sync/client/transfer.h"
#include "k8s-sync/clock.h"

enum { KEPT_CONNECTIONS = 32 }; /* For a server that has only HTTP/1.1. */
/* Beside idle watches, libcurl 7.88 can wait on the socket for a reply that it already holds. */
enum { LOOK_AGAIN_MS = 100 };

enum call_state {
	WAITING, /* For credentials, or just for the next poll. */
	RUNNING, /* In the multi handle. */
	ENDED,	 /* Its callbacks are due. */
	GONE,	 /* To be freed, once no loop can be looking at it. */
};

struct uf_call {
	struct uf_call *prev, *next;
	struct uf_client *client;
	struct uf_arena arena; /* Holds the call itself, and the strings of 'request'. */
	struct uf_request request;
	enum call_state state;
	int64_t sent_ms, deadline_ms;
	struct uf_transfer transfer;
	struct uf_reply reply;
	struct uf_reply *taker; /* Gets the reply in place of 'on_reply'. */
};

struct uf_client {
	struct uf_credentials credentials;
	/* NULL until a call needs it: one that never had a call touches SIGPIPE when it is freed.
	 */
	CURLM *multi;
	/* Bytes came in the last round. libcurl 7.88 may then hold more of an HTTP/2 frame, and yet
	 * would wait on the socket, so we go round again without waiting. */
	bool flowing;
	/* The last poll heard nothing, and no call has begun or ended since. */
	bool idle;
	struct uf_call *calls;
	size_t failures;
	char user_agent[128];
};

int uf_client_open(const struct uf_client_options *options, struct uf_client **result,
		   struct uf_error *err)
{
	*result = NULL;
	if (uf_transfers_prepare(err) < 0)
		return -EIO;

	struct uf_client *client = calloc(1, sizeof(*client));
	int rc = client ? uf_credentials_open(&client->credentials, options, uf_monotonic_ms(), err)
			: uf_no_memory(err);

	if (rc < 0) {
		free(client);
		return rc;
	}
	snprintf(client->user_agent, sizeof(client->user_agent), "%s/%s",
		 uf_or(options->program, PACKAGE_TARNAME), PACKAGE_VERSION);
	*result = client;
	return 0;
}

const char *uf_client_server(const struct uf_client *client)
{
	return client->credentials.server;
}

const struct uf_access *uf_client_access(const struct uf_client *client)
{
	return &client->credentials.access;
}

size_t uf_client_failures(const struct uf_client *client)
{
	return client->failures;
}

struct uf_call *uf_client_send(struct uf_client *client, const struct uf_request *request)
{
	struct uf_arena arena = { 0 };
	struct uf_call *call = UF_NEW(&arena, struct uf_call, 1);
	struct uf_request copy = *request;

	copy.method = uf_strdup(&arena, request->method);
	copy.path = uf_strdup(&arena, request->path);
	copy.accept = uf_strdup(&arena, request->accept);
	copy.content_type = uf_strdup(&arena, request->content_type);
	copy.body = uf_strdup(&arena, request->body);
	copy.timeout_ms = request->timeout_ms ? request->timeout_ms : UF_REQUEST_TIMEOUT_MS;
	if (!call || arena.failed) {
		uf_arena_free(&arena);
		return NULL;
	}
	*call = (struct uf_call){ .client = client, .arena = arena, .request = copy };
	/* Someone may be logging in, which has a limit of its own. */
	call->deadline_ms =
		client->credentials.interactive ? UF_NEVER : uf_monotonic_ms() + copy.timeout_ms;
	DL_APPEND(client->calls, call);
	client->idle = false;
	return call;
}

static void end(struct uf_call *call)
{
	if (call->state == RUNNING)
		curl_multi_remove_handle(call->client->multi, call->transfer.easy);
	call->state = ENDED;
}

static void fail(struct uf_call *call, const char *problem)
{
	end(call);
	call->reply.status = 0;
	uf_error_set(&call->reply.problem, "%s", problem);
}

void uf_call_cancel(struct uf_call *call)
{
	if (!call)
		return;
	end(call);
	call->client->idle = false;
	call->state = GONE;
}

static void sweep(struct uf_client *client)
{
	struct uf_call *call, *next;

	DL_FOREACH_SAFE (client->calls, call, next) {
		if (call->state != GONE)
			continue;
		DL_DELETE(client->calls, call);
		uf_transfer_close(&call->transfer);
		cJSON_Delete(call->reply.json);
		uf_arena_free(&call->arena);
	}
}

/* libcurl goes on using an HTTP/2 connection that is dead, and only a new multi handle stops it. */
static void disconnect(struct uf_client *client)
{
	struct uf_call *call;

	DL_FOREACH (client->calls, call)
		if (call->state == RUNNING)
			fail(call, "the server did not answer in time");
	if (client->multi)
		curl_multi_cleanup(client->multi);
	client->multi = NULL;
	client->flowing = false;
}

void uf_client_close(struct uf_client *client)
{
	struct uf_call *call;

	if (!client)
		return;
	DL_FOREACH (client->calls, call)
		uf_call_cancel(call);
	sweep(client);
	disconnect(client);
	uf_credentials_close(&client->credentials);
	free(client);
}

static int attach(struct uf_client *client, struct uf_call *call)
{
	if (!client->multi && (client->multi = curl_multi_init()))
		curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
	if (!client->multi || curl_easy_setopt(call->transfer.easy, CURLOPT_PRIVATE, call) ||
	    curl_multi_add_handle(client->multi, call->transfer.easy))
		return uf_fail(&call->reply.problem, -ENOMEM, "out of memory or file descriptors");
	return 0;
}

static void start(struct uf_client *client, struct uf_call *call, int64_t now_ms)
{
	const struct uf_identity *identity;
	struct uf_error *problem = &call->reply.problem;
	int rc = uf_credentials_get(&client->credentials, now_ms, &identity, problem);

	if (now_ms >= call->deadline_ms) {
		fail(call, rc == -EAGAIN ? "the credential plugin did not answer in time"
					 : "the request could not be sent in time");
		return;
	}
	if (rc == -EAGAIN)
		return;
	if (!rc)
		rc = uf_transfer_open(&call->transfer, &call->request, client->user_agent,
				      &client->credentials.access, identity, problem);
	call->state = rc < 0 || attach(client, call) < 0 ? ENDED : RUNNING;
	call->sent_ms = now_ms;
	call->deadline_ms = MIN(call->deadline_ms, now_ms + call->request.timeout_ms);
}

static void finish(struct uf_client *client, struct uf_call *call, CURLcode code)
{
	uf_transfer_reply(&call->transfer, code, &call->reply);
	end(call);
	if (call->reply.status == 401)
		uf_credentials_doubt_identity(&client->credentials, call->sent_ms);
	else if (uf_is_tls_failure(code))
		uf_credentials_doubt_files(&client->credentials);
}

static void transfer(struct uf_client *client)
{
	struct uf_call *call;
	CURLMsg *message;
	int count;
	bool stuck = curl_multi_perform(client->multi, &count) != CURLM_OK;

	while ((message = curl_multi_info_read(client->multi, &count))) {
		char *owner;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
		stuck |= message->data.result == CURLE_OPERATION_TIMEDOUT;
		finish(client, (struct uf_call *)owner, message->data.result);
	}

	int64_t now_ms = uf_monotonic_ms();

	client->flowing = false;
	DL_FOREACH (client->calls, call) {
		stuck |= call->state == RUNNING && now_ms >= call->deadline_ms;
		client->flowing |= call->transfer.received;
		call->transfer.received = false;
	}
	if (stuck)
		disconnect(client);
}

/* Returns false once the call is to get no more events. */
static bool deliver_event(struct uf_call *call, char *line, size_t length)
{
	line[length] = '\0';
	if (strspn(line, " \t\r") == length)
		return true;
	if (uf_json_is_too_dense(line)) {
		fail(call, "an event has more than the limit of 500,000 values");
		return false;
	}

	cJSON *event = strlen(line) == length ? cJSON_ParseWithOpts(line, NULL, true) : NULL;

	if (!event) {
		fail(call, "the server sent an event that is not JSON");
		return false;
	}
	call->request.on_event(call->request.context, event);
	cJSON_Delete(event);
	return call->state != GONE;
}

/* Returns whether there were any. The last line of a stream that ended well needs no newline. */
static bool deliver_events(struct uf_call *call)
{
	struct uf_buffer *body = &call->transfer.body;
	size_t whole = body->length - (call->reply.status ? 0 : call->transfer.line_length);

	if (!whole || !uf_transfer_is_stream(&call->transfer))
		return false;
	for (size_t at = 0, length; at < whole; at += length + 1) {
		char *line = body->bytes + at, *newline = memchr(line, '\n', whole - at);

		length = newline ? (size_t)(newline - line) : whole - at;
		if (!deliver_event(call, line, length))
			break;
	}
	uf_buffer_drop(body, whole);
	return true;
}

static void deliver_reply(struct uf_call *call)
{
	long status = call->reply.status;

	if (!uf_reply_ok(&call->reply) && status != 404 && status != 409 && status != 410)
		call->client->failures++;
	call->state = GONE;
	uf_transfer_close(&call->transfer);
	if (call->taker) {
		*call->taker = call->reply;
		call->reply.json = NULL;
	} else if (call->request.on_reply) {
		call->request.on_reply(call->request.context, &call->reply);
	}
}

/* Does all that needs no waiting. Returns whether a callback ran. */
static bool step(struct uf_client *client)
{
	int64_t now_ms = uf_monotonic_ms();
	struct uf_call *call;
	bool ran = false;

	uf_credentials_run(&client->credentials, now_ms);
	DL_FOREACH (client->calls, call)
		if (call->state == WAITING)
			start(client, call, now_ms);
	if (client->multi)
		transfer(client);
	DL_FOREACH (client->calls, call) {
		if (call->state == RUNNING || call->state == ENDED)
			ran |= deliver_events(call);
		if (call->state == ENDED) {
			deliver_reply(call);
			ran = true;
		}
	}
	sweep(client);
	return ran;
}

/* Returns whether any descriptor was ready. */
static bool wait_for_news(struct uf_client *client, int wake_fd, int64_t timeout_ms)
{
	struct curl_waitfd wake = { .fd = wake_fd, .events = CURL_WAIT_POLLIN };
	int64_t now_ms = uf_monotonic_ms();
	struct uf_call *call;
	int n_ready = 1;

	timeout_ms = MIN(timeout_ms, uf_credentials_due(&client->credentials, now_ms) - now_ms);
	DL_FOREACH (client->calls, call) {
		timeout_ms = MIN(timeout_ms, call->deadline_ms - now_ms);
		if (call->state == RUNNING && !call->request.on_event)
			timeout_ms = MIN(timeout_ms, LOOK_AGAIN_MS);
	}
	timeout_ms = MAX(MIN(timeout_ms, INT_MAX), 0);
	if (client->multi)
		curl_multi_poll(client->multi, &wake, wake_fd >= 0, timeout_ms, &n_ready);
	else
		poll(&(struct pollfd){ .fd = wake_fd, .events = POLLIN }, 1, timeout_ms);
	return n_ready;
}

/* A step costs a system call for each watch, which is most of what an idle daemon does. */
void uf_client_poll(struct uf_client *client, int wake_fd, int64_t timeout_ms)
{
	if (!client->idle && step(client))
		return;
	client->idle = !client->flowing && !wait_for_news(client, wake_fd, timeout_ms);
	if (step(client) || client->flowing)
		client->idle = false;
}

void uf_client_call(struct uf_client *client, const struct uf_request *request,
		    struct uf_reply *reply)
{
	struct uf_call *call = uf_client_send(client, request);

	*reply = (struct uf_reply){ .status = call ? -1 : 0 };
	if (!call) {
		uf_error_set(&reply->problem, "out of memory");
		return;
	}
	call->request.on_event = NULL;
	call->taker = reply;
	while (reply->status < 0)
		uf_client_poll(client, -1, UF_NEVER);
}
