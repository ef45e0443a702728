#include "k8s-sync/http/server.h"

#include <arpa/inet.h>
#include <bsd/string.h>
#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"

#define LONGEST_RETRY_MS (2 * UF_SECOND)
#define ACCEPT_PAUSE_MS 100

struct place {
	char address[INET6_ADDRSTRLEN]; /* Empty for every one. */
	uint16_t port;
};

/* All zero is a free slot. */
struct client {
	struct MHD_Connection *connection;
	int64_t deadline_ms;
	uint64_t number; /* In the order of arrival, from 1. */
};

struct uf_http_server {
	struct uf_http_options options;
	pthread_t thread;
	int wake_fd;

	pthread_mutex_t lock; /* Guards these two. */
	struct place wanted;
	bool stop;

	/* The thread's own: */
	struct place place;
	struct MHD_Daemon *daemon;
	int listener; /* While there is a daemon. */
	struct uf_backoff backoff;
	struct uf_log_memory fault;
	struct client clients[UF_HTTP_MOST_CLIENTS];
	uint64_t arrivals;
};

static unsigned int write_page(const struct uf_http_options *options, const char *method,
			       const char *path, FILE *body, const char **content_type)
{
	if (!uf_same(method, MHD_HTTP_METHOD_GET) && !uf_same(method, MHD_HTTP_METHOD_HEAD)) {
		fputs("This endpoint is read-only.\n", body);
		return MHD_HTTP_METHOD_NOT_ALLOWED;
	}
	for (size_t i = 0; i < options->n_pages; i++)
		if (uf_same(options->pages[i].path, path)) {
			*content_type = uf_or(options->pages[i].content_type, *content_type);
			return options->pages[i].write(options->context, body);
		}
	fputs("No such page. There are:\n", body);
	for (size_t i = 0; i < options->n_pages; i++)
		fprintf(body, "%s\n", options->pages[i].path);
	return MHD_HTTP_NOT_FOUND;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned int status,
			       const char *content_type, char *text, size_t size)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
	bool queued = response && MHD_add_response_header(response, "Content-Type", content_type) &&
		      MHD_add_response_header(response, "X-Content-Type-Options", "nosniff") &&
		      MHD_add_response_header(response, "Allow", "GET, HEAD") &&
		      MHD_add_response_header(response, "Connection", "close") &&
		      MHD_queue_response(connection, status, response);

	if (response)
		MHD_destroy_response(response);
	return queued ? MHD_YES : MHD_NO;
}

/* It answers as soon as the headers are in, so a request's body is never read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method,
				  const char *version UF_UNUSED, const char *upload UF_UNUSED,
				  size_t *upload_size UF_UNUSED, void **state UF_UNUSED)
{
	const struct uf_http_server *server = context;
	const char *content_type = "text/plain; charset=utf-8";
	char *text = NULL;
	size_t size = 0;
	FILE *body = open_memstream(&text, &size);

	if (!body)
		return MHD_NO;

	unsigned int status = write_page(&server->options, method, path, body, &content_type);
	bool whole = !ferror(body);
	enum MHD_Result result = !fclose(body) && whole && text
					 ? respond(connection, status, content_type, text, size)
					 : MHD_NO;

	free(text);
	return result;
}

/* The library sees the socket end, and closes it. */
static void cut_off(struct client *client)
{
	const union MHD_ConnectionInfo *info =
		MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_CONNECTION_FD);

	shutdown(info->connect_fd, SHUT_RDWR);
	*client = (struct client){ 0 };
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state UF_UNUSED,
			  enum MHD_ConnectionNotificationCode code)
{
	struct uf_http_server *server = context;
	struct client *oldest = server->clients;

	for (size_t i = 0; i < UF_HTTP_MOST_CLIENTS; i++) {
		struct client *client = &server->clients[i];

		if (client->connection == connection)
			*client = (struct client){ 0 };
		if (client->number < oldest->number)
			oldest = client;
	}
	if (code != MHD_CONNECTION_NOTIFY_STARTED)
		return;
	if (oldest->connection)
		cut_off(oldest);
	*oldest = (struct client){ connection, uf_monotonic_ms() + server->options.client_ms,
				   ++server->arrivals };
}

/* Returns when the next one's time is over. The library's own timeout starts anew at each byte. */
static int64_t cut_off_the_late(struct uf_http_server *server, int64_t now_ms)
{
	int64_t due_ms = UF_NEVER;

	for (size_t i = 0; i < UF_HTTP_MOST_CLIENTS; i++) {
		struct client *client = &server->clients[i];

		if (client->connection && now_ms >= client->deadline_ms)
			cut_off(client);
		else if (client->connection)
			due_ms = MIN(due_ms, client->deadline_ms);
	}
	return due_ms;
}

/* Returns a listening socket, or a negative errno. */
static int open_socket(const char *address, uint16_t port)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} name = { .v6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) } };

	if (inet_pton(AF_INET6, address, &name.v6.sin6_addr) != 1) {
		name.v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
		if (inet_pton(AF_INET, address, &name.v4.sin_addr) != 1)
			return -EINVAL;
	}

	int fd = socket(name.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (name.any.sa_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	if (!bind(fd, &name.any, sizeof(name)) && !listen(fd, SOMAXCONN))
		return fd;

	int rc = -errno;

	close(fd);
	return rc;
}

/* By default the library aborts when it finds its own state broken. Only our thread calls it. */
static void on_panic(void *context UF_UNUSED, const char *file UF_UNUSED,
		     unsigned int line UF_UNUSED, const char *reason)
{
	uf_log(UF_LOG_ERROR, "libmicrohttpd failed, and HTTP is served no more: %s",
	       uf_or(reason, "it gives no reason"));
	pthread_exit(NULL);
}

static int open_daemon(struct uf_http_server *server)
{
	/* Its limit is above ours, since it closes a client a moment after we have cut it off. */
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_CONNECTION_LIMIT, 2L * UF_HTTP_MOST_CLIENTS, NULL },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, UF_HTTP_REQUEST_LIMIT, NULL },
		{ MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server },
		{ MHD_OPTION_END, 0, NULL },
	};

	MHD_set_panic_func(on_panic, NULL);
	errno = 0;
	server->daemon =
		MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
				 on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	return server->daemon ? 0 : -(errno ?: ENOMEM);
}

static int open_place(struct uf_http_server *server)
{
	const struct place *place = &server->place;
	int fd = open_socket(uf_or(place->address, "::"), place->port);

	if (fd == -EAFNOSUPPORT && !*place->address) /* A kernel without IPv6. */
		fd = open_socket("0.0.0.0", place->port);
	if (fd < 0)
		return fd;

	int rc = open_daemon(server);

	if (rc < 0)
		close(fd);
	else
		server->listener = fd;
	return rc;
}

static void try_to_listen(struct uf_http_server *server, int64_t now_ms)
{
	const char *address = uf_or(server->place.address, "every address");
	int rc = open_place(server);

	if (rc == 0) {
		uf_log(UF_LOG_INFO, "serving HTTP on port %u of %s", server->place.port, address);
		return;
	}
	uf_log_news(&server->fault, UF_LOG_WARNING,
		    "cannot serve HTTP on port %u of %s: %s; all else goes on, and this is tried "
		    "again. Set another metrics.%s, or port 0 for none",
		    server->place.port, address, strerror(-rc),
		    rc == -EADDRNOTAVAIL ? "address" : "port");
	uf_backoff_fail(&server->backoff, LONGEST_RETRY_MS, now_ms);
}

static void leave(struct uf_http_server *server)
{
	if (server->daemon) {
		close(server->listener);
		MHD_stop_daemon(server->daemon);
	}
	server->daemon = NULL;
	server->backoff = (struct uf_backoff){ 0 };
	uf_log_forget(&server->fault);
}

/* Returns false when it is time to stop. */
static bool take_orders(struct uf_http_server *server)
{
	eventfd_t count;

	eventfd_read(server->wake_fd, &count);
	pthread_mutex_lock(&server->lock);

	struct place wanted = server->wanted;
	bool stop = server->stop;

	pthread_mutex_unlock(&server->lock);
	if (stop || wanted.port != server->place.port ||
	    !uf_same(wanted.address, server->place.address))
		leave(server);
	server->place = wanted;
	return !stop;
}

/* One at a time, so that a request that has arrived is answered before a crowd can displace it. */
static void admit(struct uf_http_server *server)
{
	struct sockaddr_storage peer;
	socklen_t size = sizeof(peer);
	int fd = accept4(server->listener, (struct sockaddr *)&peer, &size,
			 SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd >= 0) /* The library closes it, even if it fails. */
		MHD_add_connection(server->daemon, fd, (struct sockaddr *)&peer, size);
	else if (errno != EAGAIN) /* Such as a want of descriptors, which would keep us spinning. */
		poll(NULL, 0, ACCEPT_PAUSE_MS);
}

static void wait_for_work(struct uf_http_server *server)
{
	struct pollfd fds[] = { { .fd = server->wake_fd, .events = POLLIN },
				{ .fd = -1, .events = POLLIN },
				{ .fd = -1, .events = POLLIN } };
	int64_t now_ms = uf_monotonic_ms();
	int64_t due_ms = server->place.port ? server->backoff.due_ms : UF_NEVER;
	MHD_UNSIGNED_LONG_LONG wait_ms;

	if (server->daemon) {
		fds[1].fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
		fds[2].fd = server->listener;
		due_ms = cut_off_the_late(server, now_ms);
		if (MHD_get_timeout(server->daemon, &wait_ms))
			due_ms = MIN(due_ms, now_ms + (int64_t)wait_ms);
	}
	poll(fds, UF_COUNT(fds), due_ms == UF_NEVER ? -1 : (int)MAX(due_ms - now_ms, 0));
}

static void *serve(void *context)
{
	struct uf_http_server *server = context;

	while (take_orders(server)) {
		int64_t now_ms = uf_monotonic_ms();

		if (!server->daemon && server->place.port && now_ms >= server->backoff.due_ms)
			try_to_listen(server, now_ms);
		if (server->daemon) {
			admit(server);
			MHD_run(server->daemon);
		}
		wait_for_work(server);
	}
	return NULL;
}

int uf_http_start(const struct uf_http_options *options, struct uf_http_server **result,
		  struct uf_error *err)
{
	struct uf_http_server *server = malloc(sizeof(*server));

	if (!server)
		return uf_no_memory(err);
	*server = (struct uf_http_server){ .options = *options,
					   .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
					   .lock = PTHREAD_MUTEX_INITIALIZER };

	int rc = server->wake_fd < 0
			 ? -errno
			 : uf_thread_start(&server->thread, "unifabric-http", serve, server);

	if (rc == 0) {
		*result = server;
		return 0;
	}
	if (server->wake_fd >= 0)
		close(server->wake_fd);
	free(server);
	return uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
}

void uf_http_listen(struct uf_http_server *server, const struct uf_endpoint_config *where)
{
	struct place place = { .port = (uint16_t)where->port };

	strlcpy(place.address, uf_or(where->address, ""), sizeof(place.address));
	pthread_mutex_lock(&server->lock);
	server->wanted = place;
	pthread_mutex_unlock(&server->lock);
	eventfd_write(server->wake_fd, 1);
}

void uf_http_stop(struct uf_http_server *server)
{
	if (!server)
		return;
	pthread_mutex_lock(&server->lock);
	server->stop = true;
	pthread_mutex_unlock(&server->lock);
	eventfd_write(server->wake_fd, 1);
	pthread_join(server->thread, NULL);
	close(server->wake_fd);
	free(server);
}
