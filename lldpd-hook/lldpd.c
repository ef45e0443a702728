#include "lldpd-hook/lldpd.h"

#include <bsd/string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/base/text.h"
#include "lldpd-hook/settings.h"
#include "lldpd-hook/versions.h"

enum {
	TIMEOUT_S = 3,
	/* Asking for an interface that has just gone fails in the same way as a mismatch. */
	ATTEMPTS = 3,
	PAUSED = ESHUTDOWN,
};

/* liblldpctl's own transport has no timeout, and raises SIGPIPE. */
static ssize_t transport_failure(struct uf_lldpd_connection *connection, int error)
{
	connection->error = error;
	return LLDPCTL_ERR_CALLBACK_FAILURE;
}

static ssize_t send_bytes(UF_UNUSED lldpctl_conn_t *handle, const uint8_t *data, size_t size,
			  void *context)
{
	struct uf_lldpd_connection *connection = context;
	ssize_t sent = TEMP_FAILURE_RETRY(send(connection->fd, data, size, MSG_NOSIGNAL));

	if (sent == (ssize_t)size)
		return sent;
	return transport_failure(connection, sent < 0 ? errno : EAGAIN);
}

static ssize_t receive_bytes(UF_UNUSED lldpctl_conn_t *handle, const uint8_t *data, size_t size,
			     void *context)
{
	struct uf_lldpd_connection *connection = context;
	ssize_t received = TEMP_FAILURE_RETRY(recv(connection->fd, (uint8_t *)data, size, 0));

	if (received > 0)
		return received;
	return transport_failure(connection, received < 0 ? errno : ECONNRESET);
}

/* Returns why a request failed. */
static int failure(const struct uf_lldpd_connection *connection)
{
	if (connection->error)
		return -connection->error;
	return lldpctl_last_error(connection->handle) == LLDPCTL_ERR_NOMEM ? -ENOMEM : -EPROTO;
}

static int dial(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct timeval timeout = { .tv_sec = TIMEOUT_S };

	if (strlcpy(address.sun_path, path, sizeof(address.sun_path)) >= sizeof(address.sun_path))
		return -ENAMETOOLONG;

	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) ||
	    connect(fd, (struct sockaddr *)&address, sizeof(address))) {
		int rc = -errno;

		close(fd);
		return rc;
	}
	return fd;
}

static int open_connection(struct uf_lldpd_connection *connection, const char *path)
{
	connection->fd = dial(path);
	if (connection->fd < 0)
		return connection->fd;
	connection->handle = lldpctl_new_name(path, send_bytes, receive_bytes, connection);
	if (!connection->handle) {
		close(connection->fd);
		return -ENOMEM;
	}
	return 0;
}

static void close_connection(struct uf_lldpd_connection *connection)
{
	if (connection->handle) {
		lldpctl_release(connection->handle);
		close(connection->fd);
	}
}

void uf_lldpd_disconnect(struct uf_lldpd *lldpd)
{
	close_connection(&lldpd->events);
	close_connection(&lldpd->queries);
	*lldpd = (struct uf_lldpd){ .pid = lldpd->pid };
}

/* Returns 0 for a process in another PID namespace. */
static pid_t peer_of(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? 0 : peer.pid;
}

/* Subscribing replays nothing, so it comes before the first listing. It needs no callback: events
 * are never decoded, since a library that does not match the daemon would drop them in silence. */
static int subscribe(struct uf_lldpd *lldpd, const char *path)
{
	int rc = open_connection(&lldpd->events, path);

	if (rc < 0)
		return rc;
	lldpd->pid = peer_of(lldpd->events.fd);
	if (lldpctl_watch_callback2(lldpd->events.handle, NULL, NULL) < 0)
		return failure(&lldpd->events);
	return open_connection(&lldpd->queries, path);
}

/* lldpd starts paused, until lldpcli has fed it its files. Those would override our settings, and a
 * setting that crossed with the order to resume would pause it again. */
static int configure(struct uf_lldpd *lldpd, const struct uf_config *config)
{
	lldpctl_atom_t *current = lldpctl_get_configuration(lldpd->queries.handle);
	int rc = 0;

	if (current && lldpctl_atom_get_int(current, lldpctl_k_config_paused) > 0)
		rc = -PAUSED;
	else if (!current || (!lldpd->configured && !uf_settings_apply(current, config)))
		rc = failure(&lldpd->queries);
	lldpctl_atom_dec_ref(current);
	lldpd->configured = !rc;
	return rc;
}

static int try_listing(struct uf_lldpd *lldpd, const char *path, const struct uf_config *config,
		       struct uf_strings interfaces, struct uf_listing *listing)
{
	int rc = lldpd->events.handle ? 0 : subscribe(lldpd, path);

	if (rc < 0)
		return rc;
	if (!uf_listing_read(listing, lldpd->queries.handle, interfaces))
		return failure(&lldpd->queries);
	return listing->arena.failed ? -ENOMEM : configure(lldpd, config);
}

static int explain(int rc, const char *path, pid_t pid, struct uf_error *err)
{
	switch (-rc) {
	case ENOENT:
	case ECONNREFUSED:
	case ECONNRESET:
	case EPIPE:
		return uf_fail(err, rc, "lldpd is not running at %s", path);
	case EACCES:
		return uf_fail(err, rc,
			       "%s: permission denied: add this user to the socket's group", path);
	case EAGAIN:
		return uf_fail(err, rc,
			       "lldpd does not answer at %s: it hangs, or liblldpctl is of another "
			       "version. %s",
			       path, uf_versions_of(pid).text);
	case EPROTO:
		return uf_fail(
			err, rc,
			"liblldpctl does not match the lldpd at %s: %s. Install both from one "
			"build, and restart lldpd and the hook",
			path, uf_versions_of(pid).text);
	case PAUSED:
		return uf_fail(err, rc,
			       "lldpd is paused: it is starting, or needs \"lldpcli resume\"");
	default:
		return uf_fail(err, rc, "lldpd at %s: %s", path, strerror(-rc));
	}
}

int uf_lldpd_list(struct uf_lldpd *lldpd, const struct uf_config *config,
		  struct uf_strings interfaces, struct uf_listing *listing, struct uf_error *err)
{
	const char *path = uf_or(config->lldpd.socket, lldpctl_get_default_transport());
	int rc = -EPROTO;

	for (int i = 0; i < ATTEMPTS && rc == -EPROTO; i++) {
		rc = try_listing(lldpd, path, config, interfaces, listing);
		if (!rc)
			return 0;
		uf_lldpd_disconnect(lldpd);
		uf_arena_free(&listing->arena);
		*listing = (struct uf_listing){ 0 };
	}
	return explain(rc, path, lldpd->pid, err);
}

int uf_lldpd_fd(const struct uf_lldpd *lldpd)
{
	return lldpd->events.handle ? lldpd->events.fd : -1;
}

void uf_lldpd_drain(struct uf_lldpd *lldpd)
{
	char events[65536];
	ssize_t received = recv(uf_lldpd_fd(lldpd), events, sizeof(events), MSG_DONTWAIT);

	if (!received || (received < 0 && errno != EAGAIN))
		uf_lldpd_disconnect(lldpd);
}
