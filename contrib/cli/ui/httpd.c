#include "contrib/cli/ui/httpd.h"

#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "k8s-sync/http/listener.h"
#include "k8s-sync/http/loopback.h"

#define POLICY                                                                        \
	"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "   \
	"connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; " \
	"frame-ancestors 'none'; require-trusted-types-for 'script'"

struct uf_visit {
	struct uf_visit *prev, *next; /* While it is suspended. */
	struct MHD_Connection *connection;
	struct uf_exchange exchange;
	bool asked, deserted;
};

/* Its address marks a request whose URL the library would cut short. */
static char has_nul;

/* Replies */

/* A name can hold any character, and this is only a suggestion. */
static const char *disposition(struct uf_arena *arena, const char *name)
{
	char *plain = uf_strdup(arena, name);

	for (char *at = plain; at && *at; at++)
		if (*at < ' ' || *at > '~' || strchr("\"\\%", *at))
			*at = '_';
	return plain ? uf_sprintf(arena, "attachment; filename=\"%s\"", plain) : NULL;
}

static bool add_headers(struct MHD_Response *response, struct uf_exchange *exchange)
{
	const struct uf_web_reply *reply = &exchange->reply;
	const struct uf_pair headers[] = {
		{ "Content-Type", reply->type },
		{ "Content-Disposition", disposition(&exchange->arena, reply->file_name) },
		{ "Content-Security-Policy", reply->policy ?: POLICY },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Referrer-Policy", "no-referrer" },
		{ "Cache-Control", reply->lasting ? "private, max-age=86400" : "no-store" },
		{ "WWW-Authenticate", reply->status == UF_WEB_UNAUTHORIZED ? "Bearer" : NULL },
	};

	for (size_t i = 0; i < UF_COUNT(headers); i++)
		if (headers[i].value &&
		    !MHD_add_response_header(response, headers[i].key, headers[i].value))
			return false;
	return true;
}

static enum MHD_Result respond(struct uf_visit *visit)
{
	struct uf_web_reply *reply = &visit->exchange.reply;
	struct MHD_Response *response =
		reply->fd >= 0
			? MHD_create_response_from_fd64(reply->size, reply->fd)
			: MHD_create_response_from_buffer(reply->body.length, reply->body.bytes,
							  MHD_RESPMEM_MUST_FREE);

	if (!response)
		return MHD_NO;
	reply->fd = -1;
	reply->body = (struct uf_buffer){ 0 };

	enum MHD_Result result =
		add_headers(response, &visit->exchange)
			? MHD_queue_response(visit->connection, reply->status, response)
			: MHD_NO;

	MHD_destroy_response(response);
	return result;
}

/* Requests */

static void *on_url(void *context UF_UNUSED, const char *url,
		    struct MHD_Connection *connection UF_UNUSED)
{
	return url && strstr(url, "%00") ? &has_nul : NULL;
}

static enum MHD_Result on_argument(void *context, enum MHD_ValueKind kind UF_UNUSED,
				   const char *key, const char *value)
{
	struct uf_exchange *exchange = context;

	UF_APPEND(&exchange->arena, &exchange->request.query, { key, value ?: "" });
	return MHD_YES;
}

static const char *header(const struct uf_visit *visit, const char *name)
{
	return MHD_lookup_connection_value(visit->connection, MHD_HEADER_KIND, name);
}

static bool begin(struct uf_httpd *httpd, struct uf_visit *visit, const char *method,
		  const char *path, bool cut_short)
{
	struct uf_exchange *exchange = &visit->exchange;

	exchange->sink = exchange->reply.fd = -1;
	exchange->request = (struct uf_web_request){
		.method = uf_same(method, "HEAD") ? "GET" : method,
		.path = path,
		.host = header(visit, "Host"),
		.origin = header(visit, "Origin"),
		.authorization = header(visit, "Authorization"),
		.length = strtoull(header(visit, "Content-Length") ?: "", NULL, 10),
	};
	MHD_get_connection_values(visit->connection, MHD_GET_ARGUMENT_KIND, on_argument, exchange);
	if (exchange->arena.failed)
		return uf_exchange_refuse(exchange, UF_WEB_SERVER_ERROR, "out of memory");
	if (cut_short)
		return uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST, "the URL holds a NUL");
	if (header(visit, "Transfer-Encoding"))
		return uf_exchange_refuse(exchange, UF_WEB_LENGTH_REQUIRED,
					  "a body needs a Content-Length");
	return httpd->admit(httpd->context, exchange);
}

/* The library sends no reply in the middle of a body, so after a failure the rest is dropped. */
static void take_piece(struct uf_exchange *exchange, const char *bytes, size_t length)
{
	if (exchange->sink < 0 && uf_buffer_add(&exchange->request.body, bytes, length) < 0)
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "out of memory");
	while (exchange->sink >= 0 && length && !exchange->reply.status) {
		ssize_t n = write(exchange->sink, bytes, length);

		if (n < 0) {
			uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR,
					       "cannot write the file: %m");
			return;
		}
		bytes += n;
		length -= n;
	}
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method,
				  const char *version UF_UNUSED, const char *upload,
				  size_t *upload_size, void **state)
{
	struct uf_httpd *httpd = context;
	struct uf_visit *visit = *state;

	if (!*state || *state == &has_nul) {
		bool cut_short = *state;

		if (!(*state = visit = calloc(1, sizeof(*visit))))
			return MHD_NO;
		visit->connection = connection;
		return begin(httpd, visit, method, path, cut_short) ? MHD_YES : respond(visit);
	}
	if (*upload_size) {
		take_piece(&visit->exchange, upload, *upload_size);
		*upload_size = 0;
		return MHD_YES;
	}
	if (visit->deserted)
		return MHD_NO;
	if (!visit->asked && !visit->exchange.reply.status)
		httpd->answer(httpd->context, &visit->exchange);
	visit->asked = true;
	if (visit->exchange.reply.status)
		return respond(visit);
	DL_APPEND(httpd->waiting, visit);
	MHD_suspend_connection(connection);
	return MHD_YES;
}

static void on_end(void *context UF_UNUSED, struct MHD_Connection *connection UF_UNUSED,
		   void **state, enum MHD_RequestTerminationCode code UF_UNUSED)
{
	if (*state && *state != &has_nul) {
		uf_exchange_end(&((struct uf_visit *)*state)->exchange);
		free(*state);
	}
	*state = NULL;
}

/* Connections */

/* At its own limit the library would leave a client to wait, and not turn it away. */
static enum MHD_Result has_room(void *context, const struct sockaddr *peer UF_UNUSED,
				socklen_t size UF_UNUSED)
{
	return ((struct uf_httpd *)context)->connections < UF_HTTPD_CONNECTIONS ? MHD_YES : MHD_NO;
}

static void on_connection(void *context, struct MHD_Connection *connection UF_UNUSED,
			  void **state UF_UNUSED, enum MHD_ConnectionNotificationCode code)
{
	((struct uf_httpd *)context)->connections += code == MHD_CONNECTION_NOTIFY_STARTED ? 1 : -1;
}

/* Returns the socket, or a negative errno. */
static int listen_on(struct uf_httpd *httpd, const char *where, struct uf_error *err)
{
	const char *colon = strrchr(where, ':');
	bool bracketed = *where == '[';
	char address[INET6_ADDRSTRLEN], service[NI_MAXSERV];
	int64_t port;

	if (!colon || !uf_is_loopback_host(where) || strchr(colon, ']'))
		return uf_fail(err, -EINVAL,
			       "'%.80s' is not a loopback address and a port, such as "
			       "127.0.0.1:8080. From another machine, use ssh -L",
			       where);
	if (uf_parse_number(colon + 1, 0, UINT16_MAX, &port, err) < 0)
		return uf_wrap(err, -EINVAL, "the port");
	snprintf(address, sizeof(address), "%.*s", (int)(colon - where) - 2 * bracketed,
		 where + bracketed);

	int fd = uf_listener_open(strcasecmp(address, "localhost") ? address : "127.0.0.1", port);
	struct sockaddr_storage name;
	socklen_t size = sizeof(name);

	if (fd < 0)
		return uf_fail(err, fd, "cannot listen on %s: %s", where, strerror(-fd));
	if (getsockname(fd, (struct sockaddr *)&name, &size) ||
	    getnameinfo((struct sockaddr *)&name, size, address, sizeof(address), service,
			sizeof(service), NI_NUMERICHOST | NI_NUMERICSERV)) {
		close(fd);
		return uf_fail(err, -EIO, "cannot tell which port was given to %s", where);
	}
	snprintf(httpd->authority, sizeof(httpd->authority), bracketed ? "[%s]:%.5s" : "%s:%.5s",
		 address, service);
	return fd;
}

int uf_httpd_open(struct uf_httpd *httpd, const char *where, struct uf_error *err)
{
	int fd = listen_on(httpd, where, err);
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, fd, NULL },
		{ MHD_OPTION_CONNECTION_LIMIT, 2L * UF_HTTPD_CONNECTIONS, NULL },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, UF_HTTPD_HEADER_LIMIT, NULL },
		{ MHD_OPTION_CONNECTION_TIMEOUT, UF_HTTPD_IDLE_SECONDS, NULL },
		{ MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, httpd },
		{ MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_end, NULL },
		{ MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)on_url, NULL },
		{ MHD_OPTION_END, 0, NULL },
	};

	if (fd < 0)
		return fd;
	httpd->daemon =
		MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, has_room, httpd,
				 on_request, httpd, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	if (!httpd->daemon) {
		close(fd);
		return uf_fail(err, -EIO, "libmicrohttpd cannot be started");
	}
	httpd->fd = MHD_get_daemon_info(httpd->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	return 0;
}

void uf_httpd_run(struct uf_httpd *httpd)
{
	MHD_run(httpd->daemon);
}

static void resume(struct uf_httpd *httpd, struct uf_visit *visit)
{
	DL_DELETE(httpd->waiting, visit);
	MHD_resume_connection(visit->connection);
}

/* The library does not look at a connection while it is suspended. */
static bool has_left(const struct uf_visit *visit)
{
	struct pollfd socket = { MHD_get_connection_info(visit->connection,
							 MHD_CONNECTION_INFO_CONNECTION_FD)
					 ->connect_fd,
				 .events = POLLRDHUP };

	return poll(&socket, 1, 0) > 0;
}

int64_t uf_httpd_flush(struct uf_httpd *httpd)
{
	MHD_UNSIGNED_LONG_LONG library_ms;
	struct uf_visit *visit, *next;
	int64_t wait_ms = httpd->waiting ? UF_SECOND : UF_MINUTE;

	DL_FOREACH_SAFE (httpd->waiting, visit, next) {
		visit->deserted = !visit->exchange.reply.status && has_left(visit);
		if (visit->exchange.reply.status || visit->deserted) {
			resume(httpd, visit);
			wait_ms = 0;
		}
	}
	return MHD_get_timeout(httpd->daemon, &library_ms) ? MIN(wait_ms, (int64_t)library_ms)
							   : wait_ms;
}

void uf_httpd_close(struct uf_httpd *httpd)
{
	if (!httpd->daemon)
		return;
	while (httpd->waiting) {
		httpd->waiting->deserted = true;
		resume(httpd, httpd->waiting);
	}
	MHD_stop_daemon(httpd->daemon);
	httpd->daemon = NULL;
}
