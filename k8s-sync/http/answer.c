#include "k8s-sync/http/answer.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/loopback.h"

enum { BLOCK_SIZE = 16 << 10, MOST_ARGUMENTS = 32 };

/* What is left to send. The library's response owns it. */
struct body {
	struct uf_crowd *crowd;
	struct MHD_Connection *connection;
	char *text; /* NULL once it is sent. */
	size_t size, sent;
	struct uf_http_stream rest;
};

static void free_body(void *context)
{
	struct body *body = context;

	if (body->rest.close)
		body->rest.close(body->rest.context);
	free(body->text);
	free(body);
}

static size_t read_text(struct body *body, char *buffer, size_t size)
{
	size_t n = MIN(size, body->size - body->sent);

	memcpy(buffer, body->text + body->sent, n);
	body->sent += n;
	if (body->sent == body->size) {
		free(body->text);
		body->text = NULL;
	}
	return n;
}

/* The library asks each connection for one block in turn, and only once it has sent the last. */
static ssize_t read_body(void *context, uint64_t position UF_UNUSED, char *buffer, size_t size)
{
	struct body *body = context;
	struct uf_http_client *client = uf_crowd_find(body->crowd, body->connection);

	if (!client)
		return MHD_CONTENT_READER_END_WITH_ERROR;

	ssize_t n = body->text ? (ssize_t)read_text(body, buffer, size) : 0;

	if (!n && body->rest.read)
		n = body->rest.read(body->rest.context, buffer, size);
	if (n <= 0)
		return n ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
	client->moved_ms = uf_monotonic_ms();
	client->taken += n;
	client->held = body->text ? body->size : 0;
	body->crowd->moves++;
	return n;
}

static bool add_headers(struct MHD_Response *response, unsigned int status, const char *type)
{
	const struct uf_pair headers[] = {
		{ "Content-Type", type },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'" },
		{ "Cache-Control", "no-store" },
		{ "Allow", "GET, HEAD" },
		{ "Connection", "close" },
		{ "WWW-Authenticate", status == UF_HTTP_UNAUTHORIZED ? "Bearer" : NULL },
	};

	for (size_t i = 0; i < UF_COUNT(headers); i++)
		if (headers[i].value &&
		    !MHD_add_response_header(response, headers[i].key, headers[i].value))
			return false;
	return true;
}

/* Takes 'body'. */
static bool respond(struct body *body, unsigned int status, const char *type)
{
	struct MHD_Response *response =
		MHD_create_response_from_callback(body->rest.read ? MHD_SIZE_UNKNOWN : body->size,
						  BLOCK_SIZE, read_body, body, free_body);

	if (!response) {
		free_body(body);
		return false;
	}

	bool queued = add_headers(response, status, type) &&
		      MHD_queue_response(body->connection, status, response);

	MHD_destroy_response(response);
	return queued;
}

static enum MHD_Result on_argument(void *context, enum MHD_ValueKind kind UF_UNUSED,
				   const char *key, const char *value)
{
	struct uf_pairs *query = context;

	query->items[query->n++] = (struct uf_pair){ key, value ?: "" };
	return query->n < MOST_ARGUMENTS ? MHD_YES : MHD_NO;
}

static unsigned int ask(const struct uf_http_client *client, const char *path,
			uf_http_handler *handler, void *context, struct uf_http_reply *reply)
{
	struct MHD_Connection *connection = client->connection;
	struct uf_pair arguments[MOST_ARGUMENTS];
	struct uf_http_request request = {
		.path = path,
		.query.items = arguments,
		.host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
		.authorization =
			MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization"),
		.from_loopback = uf_is_loopback_peer(&client->peer),
		.encrypted = client->encrypted,
		.number = client->number,
	};

	MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, on_argument, &request.query);
	return handler(context, &request, reply);
}

enum uf_http_outcome uf_http_answer(struct uf_crowd *crowd, struct MHD_Connection *connection,
				    const char *method, const char *path, uf_http_handler *handler,
				    void *context)
{
	struct uf_http_client *client = uf_crowd_find(crowd, connection);
	struct body *body = client ? malloc(sizeof(*body)) : NULL;

	if (!body)
		return UF_HTTP_DROPPED;
	*body = (struct body){ .crowd = crowd, .connection = connection };

	struct uf_http_reply reply = { open_memstream(&body->text, &body->size),
				       .content_type = "text/plain; charset=utf-8" };
	unsigned int status = MHD_HTTP_METHOD_NOT_ALLOWED;

	if (!reply.body) {
		free(body);
		return UF_HTTP_DROPPED;
	}
	if (uf_same(method, MHD_HTTP_METHOD_GET) || uf_same(method, MHD_HTTP_METHOD_HEAD))
		status = ask(client, path, handler, context, &reply);
	else
		fputs("This endpoint is read-only.\n", reply.body);
	body->rest = reply.rest;

	bool whole = !ferror(reply.body);

	if (fclose(reply.body) || !whole || !body->text || status == UF_HTTP_LATER) {
		free_body(body);
		return status == UF_HTTP_LATER ? UF_HTTP_PUT_OFF : UF_HTTP_DROPPED;
	}
	uf_crowd_seat(crowd, client, body->size, uf_monotonic_ms());
	crowd->moves++;
	return respond(body, status, reply.content_type) ? UF_HTTP_ANSWERED : UF_HTTP_DROPPED;
}
