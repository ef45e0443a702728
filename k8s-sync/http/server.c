#include "k8s-sync/http/server.h"

#include <arpa/inet.h>
#include <bsd/string.h>
#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/answer.h"
#include "k8s-sync/http/listener.h"
#include "k8s-sync/thread.h"

#define LONGEST_RETRY_MS (2 * UF_SECOND)
#define TLS_VERSIONS "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"
enum { ACCEPT_PAUSE_MS = 100, PUT_OFF_MS = 5, TLS_FIRST_BYTE = 22 };
/* No lower, since the thread shares locks with others and must answer probes on a busy host. */
enum { NICENESS = 10 };
/* The library never stops calling itself busy while a TLS handshake waits for the client. */
enum { MOST_FUTILE_TURNS = 16, FUTILE_PAUSE_MS = 50 };

struct place {
	char address[INET6_ADDRSTRLEN]; /* Empty for every one. */
	uint16_t port;
};

struct identity {
	struct uf_arena arena;
	const char *certificate, *key;
};

enum protocol { PLAIN, TLS, N_PROTOCOLS };

struct uf_http_server {
	struct uf_http_options options;
	pthread_t thread;
	int wake_fd;

	pthread_mutex_t lock; /* Guards these four. */
	struct place wanted;
	struct identity next_identity;
	bool has_next_identity, stop;

	/* The thread's own: */
	struct place place;
	struct identity identity;
	struct MHD_Daemon *daemons[N_PROTOCOLS];
	int listener; /* While there is a plain daemon. */
	struct uf_backoff backoffs[N_PROTOCOLS];
	struct uf_log_memory faults[N_PROTOCOLS];
	struct uf_crowd crowd;
	struct MHD_Connection *put_off[UF_HTTP_MOST_CLIENTS]; /* Suspended, until the next turn. */
	size_t n_put_off;
	unsigned int futile_turns;
	jmp_buf escape;
	bool broken;
};

/* It answers as soon as the headers are in, so a request's body is never read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method,
				  const char *version UF_UNUSED, const char *upload UF_UNUSED,
				  size_t *upload_size UF_UNUSED, void **state UF_UNUSED)
{
	struct uf_http_server *server = context;
	enum uf_http_outcome outcome =
		uf_http_answer(&server->crowd, connection, method, path, server->options.handler,
			       server->options.context);

	if (outcome != UF_HTTP_PUT_OFF || server->n_put_off == UF_COUNT(server->put_off))
		return outcome == UF_HTTP_ANSWERED ? MHD_YES : MHD_NO;
	server->put_off[server->n_put_off++] = connection;
	MHD_suspend_connection(connection);
	return MHD_YES;
}

/* The library passes their requests on again when it next runs, and cannot stop before this. */
static void resume_all(struct uf_http_server *server)
{
	while (server->n_put_off)
		MHD_resume_connection(server->put_off[--server->n_put_off]);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state UF_UNUSED,
			  enum MHD_ConnectionNotificationCode code)
{
	struct uf_http_server *server = context;
	int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

	UF_CROWD_EACH (client, &server->crowd) {
		if (code == MHD_CONNECTION_NOTIFY_STARTED && client->fd == fd)
			client->connection = connection;
		else if (client->connection == connection)
			*client = (struct uf_http_client){ 0 };
	}
}

/* By default the library aborts when it finds its own state broken. pthread_exit() can too, since
 * it must first load a library, so it is left for threads that are not ours. */
static void on_panic(void *context, const char *file UF_UNUSED, unsigned int line UF_UNUSED,
		     const char *reason)
{
	struct uf_http_server *server = context;

	if (!server || !pthread_equal(server->thread, pthread_self()))
		pthread_exit(NULL);
	uf_log(UF_LOG_ERROR, "libmicrohttpd failed, and HTTP is served no more: %s",
	       uf_or(reason, "it gives no reason"));
	longjmp(server->escape, 1);
}

static int open_daemon(struct uf_http_server *server, enum protocol protocol)
{
	/* Its limit is above ours, since it closes a client a moment after we have cut it off. */
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_CONNECTION_LIMIT, 2L * UF_HTTP_MOST_CLIENTS, NULL },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, UF_HTTP_REQUEST_LIMIT, NULL },
		{ MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server },
		{ protocol == TLS ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, 0, TLS_VERSIONS },
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)server->identity.certificate },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)server->identity.key },
		{ MHD_OPTION_END, 0, NULL },
	};

	MHD_set_panic_func(on_panic, server);
	errno = 0;
	server->daemons[protocol] = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
			(protocol == TLS ? MHD_USE_TLS : 0),
		0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	return server->daemons[protocol] ? 0 : -(errno ?: ENOMEM);
}

static void close_daemon(struct uf_http_server *server, enum protocol protocol)
{
	resume_all(server);
	if (server->daemons[protocol])
		MHD_stop_daemon(server->daemons[protocol]);
	server->daemons[protocol] = NULL;
	server->backoffs[protocol] = (struct uf_backoff){ 0 };
	uf_log_forget(&server->faults[protocol]);
}

static void try_to_listen(struct uf_http_server *server, int64_t now_ms)
{
	const char *address = uf_or(server->place.address, "every address");
	int fd = uf_listener_open(server->place.address, server->place.port);
	int rc = fd < 0 ? fd : open_daemon(server, PLAIN);

	if (rc == 0) {
		server->listener = fd;
		uf_log(UF_LOG_INFO, "serving HTTP on port %u of %s", server->place.port, address);
		return;
	}
	if (fd >= 0)
		close(fd);
	uf_log_news(&server->faults[PLAIN], UF_LOG_WARNING,
		    "cannot serve HTTP on port %u of %s: %s; all else goes on, and this is tried "
		    "again. Set another metrics.%s, or port 0 for none",
		    server->place.port, address, strerror(-rc),
		    rc == -EADDRNOTAVAIL ? "address" : "port");
	uf_backoff_fail(&server->backoffs[PLAIN], LONGEST_RETRY_MS, now_ms);
}

static void try_to_encrypt(struct uf_http_server *server, int64_t now_ms)
{
	if (open_daemon(server, TLS) == 0) {
		uf_log(UF_LOG_INFO, "serving TLS on port %u too", server->place.port);
		return;
	}
	uf_log_news(&server->faults[TLS], UF_LOG_WARNING,
		    "cannot serve TLS: libmicrohttpd does not take the certificate and its key, or "
		    "was built without TLS");
	uf_backoff_fail(&server->backoffs[TLS], UF_HOUR, now_ms);
}

static int64_t opening_due(const struct uf_http_server *server, enum protocol protocol)
{
	bool wanted = protocol == TLS ? server->daemons[PLAIN] && server->identity.key
				      : server->place.port && !server->broken;

	return wanted && !server->daemons[protocol] ? server->backoffs[protocol].due_ms : UF_NEVER;
}

static void dismiss(struct uf_http_server *server)
{
	if (server->listener >= 0)
		close(server->listener);
	server->listener = -1;
	UF_CROWD_EACH (client, &server->crowd)
		uf_http_cut_off(client);
}

static void leave(struct uf_http_server *server)
{
	bool used_library = server->daemons[PLAIN];

	dismiss(server);
	close_daemon(server, TLS);
	close_daemon(server, PLAIN);
	if (used_library)
		MHD_set_panic_func(on_panic, NULL);
}

/* Returns false when it is time to stop. */
static bool take_orders(struct uf_http_server *server)
{
	struct identity identity = { 0 };
	eventfd_t count;

	eventfd_read(server->wake_fd, &count);
	pthread_mutex_lock(&server->lock);

	struct place wanted = server->wanted;
	bool stop = server->stop, renewed = server->has_next_identity;

	if (renewed) {
		identity = server->identity;
		server->identity = server->next_identity;
		server->next_identity = (struct identity){ 0 };
		server->has_next_identity = false;
	}
	pthread_mutex_unlock(&server->lock);
	if (renewed)
		close_daemon(server, TLS);
	uf_arena_free(&identity.arena);
	if (stop || wanted.port != server->place.port ||
	    !uf_same(wanted.address, server->place.address))
		leave(server);
	server->place = wanted;
	return !stop;
}

/* One at a time, so that a request that has arrived is answered before a crowd can displace it. */
static void admit(struct uf_http_server *server, int64_t now_ms)
{
	struct sockaddr_storage peer = { 0 };
	socklen_t size = sizeof(peer);
	int fd = accept4(server->listener, (struct sockaddr *)&peer, &size,
			 SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd >= 0)
		uf_crowd_admit(&server->crowd, fd, now_ms)->peer = peer;
	else if (errno != EAGAIN) /* Such as a want of descriptors, which would keep us spinning. */
		poll(NULL, 0, ACCEPT_PAUSE_MS);
}

/* Its first byte tells which daemon a client is for. */
static void hand_over(struct uf_http_server *server, struct uf_http_client *client)
{
	unsigned char byte = 0;
	ssize_t n = recv(client->fd, &byte, 1, MSG_PEEK);

	if (n < 0 && errno == EAGAIN)
		return;
	client->encrypted = byte == TLS_FIRST_BYTE;

	struct MHD_Daemon *daemon = server->daemons[client->encrypted ? TLS : PLAIN];

	server->crowd.moves++;
	if (n <= 0 || !daemon)
		uf_http_cut_off(client);
	else if (!MHD_add_connection(daemon, client->fd, (struct sockaddr *)&client->peer,
				     sizeof(struct sockaddr_in6)))
		*client = (struct uf_http_client){ 0 }; /* The library has closed it. */
	else
		client->handed_over = true;
}

static void turn(struct uf_http_server *server)
{
	int64_t now_ms = uf_monotonic_ms();
	uint64_t moves = server->crowd.moves;

	if (now_ms >= opening_due(server, PLAIN))
		try_to_listen(server, now_ms);
	if (now_ms >= opening_due(server, TLS))
		try_to_encrypt(server, now_ms);
	if (server->daemons[PLAIN])
		admit(server, now_ms);
	UF_CROWD_EACH (client, &server->crowd) {
		if (!client->connection)
			hand_over(server, client);
	}
	resume_all(server);
	for (enum protocol protocol = PLAIN; protocol < N_PROTOCOLS; protocol++)
		if (server->daemons[protocol])
			MHD_run(server->daemons[protocol]);
	/* Version 1.0 sets a connection up only now, and closes it without a word if that fails.
	 * The descriptor's number may be OpenSM's again. */
	UF_CROWD_EACH (client, &server->crowd) {
		if (client->handed_over && !client->connection)
			*client = (struct uf_http_client){ 0 };
	}
	server->futile_turns = server->crowd.moves == moves ? server->futile_turns + 1 : 0;
}

static void wait_for_work(struct uf_http_server *server)
{
	struct pollfd fds[2 + N_PROTOCOLS + UF_HTTP_MOST_CLIENTS] = {
		{ .fd = server->wake_fd, .events = POLLIN },
		{ .fd = server->listener, .events = POLLIN },
	};
	int64_t now_ms = uf_monotonic_ms();
	int64_t due_ms = uf_crowd_thin(&server->crowd, server->options.patience_ms, now_ms);
	int64_t least_ms = server->futile_turns > MOST_FUTILE_TURNS ? FUTILE_PAUSE_MS : 0;
	size_t n = 2;

	if (server->n_put_off)
		due_ms = MIN(due_ms, now_ms + PUT_OFF_MS);
	for (enum protocol protocol = PLAIN; protocol < N_PROTOCOLS; protocol++) {
		struct MHD_Daemon *daemon = server->daemons[protocol];
		MHD_UNSIGNED_LONG_LONG wait_ms;

		due_ms = MIN(due_ms, opening_due(server, protocol));
		if (!daemon)
			continue;
		fds[n++] = (struct pollfd){
			MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0
		};
		if (MHD_get_timeout(daemon, &wait_ms))
			due_ms = MIN(due_ms, now_ms + MAX((int64_t)wait_ms, least_ms));
	}
	UF_CROWD_EACH (client, &server->crowd) {
		if (!client->connection)
			fds[n++] = (struct pollfd){ client->fd, POLLIN, 0 };
	}
	if (poll(fds, n, due_ms == UF_NEVER ? -1 : (int)MAX(due_ms - now_ms, 0)) > 0)
		server->futile_turns = 0;
}

static void *serve(void *context)
{
	struct uf_http_server *server = context;

	/* On Linux, these are about the calling thread alone. */
	setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
	if (setjmp(server->escape)) { /* What the library holds is lost. */
		server->broken = true;
		server->n_put_off = 0;
		server->daemons[PLAIN] = server->daemons[TLS] = NULL;
		dismiss(server);
		MHD_set_panic_func(on_panic, NULL);
	}
	while (take_orders(server)) {
		turn(server);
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
					   .lock = PTHREAD_MUTEX_INITIALIZER,
					   .listener = -1 };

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

int uf_http_set_certificate(struct uf_http_server *server, const char *certificate, const char *key)
{
	struct identity identity = { 0 };

	identity.certificate = uf_strdup(&identity.arena, certificate);
	identity.key = uf_strdup(&identity.arena, key);
	if (identity.arena.failed) {
		uf_arena_free(&identity.arena);
		return -ENOMEM;
	}
	pthread_mutex_lock(&server->lock);
	uf_arena_free(&server->next_identity.arena);
	server->next_identity = identity;
	server->has_next_identity = true;
	pthread_mutex_unlock(&server->lock);
	eventfd_write(server->wake_fd, 1);
	return 0;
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
	uf_arena_free(&server->identity.arena);
	free(server);
}
