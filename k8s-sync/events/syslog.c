/* Writes to syslog's socket as syslog() would. That function has one identity for the whole
 * process, which inside OpenSM is not ours, and it blocks every caller while the daemon hangs. */

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "common/base/text.h"
#include "k8s-sync/events/channel.h"

static int priority_of(const char *facility, enum uf_severity severity)
{
	static const int levels[] = { [UF_INFO] = LOG_INFO,
				      [UF_WARNING] = LOG_WARNING,
				      [UF_MINOR] = LOG_ERR,
				      [UF_CRITICAL] = LOG_CRIT };
	const char *digit = uf_after(facility, "local");

	if (digit)
		return (LOG_LOCAL0 + (*digit - '0') * (LOG_LOCAL1 - LOG_LOCAL0)) | levels[severity];
	return (uf_same(facility, "user") ? LOG_USER : LOG_DAEMON) | levels[severity];
}

static char *format(struct uf_attempt *attempt)
{
	/* strftime() would follow the locale. */
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	const struct uf_event *event = attempt->event;
	time_t seconds = event->at_ms / UF_SECOND;
	struct tm tm = { 0 };

	localtime_r(&seconds, &tm);
	return uf_sprintf(
		&attempt->arena, "<%d>%.3s %2d %02d:%02d:%02d unifabric-events[%d]: %s %s %s: %s",
		priority_of(attempt->to->facility, event->severity), &months[(size_t)tm.tm_mon * 3],
		tm.tm_mday, tm.tm_hour, tm.tm_min, tm.tm_sec, getpid(), event->id,
		uf_severity_name(event->severity), uf_or(event->kind, "-"), event->message);
}

static int send_when_able(struct uf_attempt *attempt, int fd, const char *line,
			  struct uf_error *err)
{
	while (send(fd, line, strlen(line), MSG_NOSIGNAL) < 0) {
		if (errno != EAGAIN)
			return uf_fail(err, -EIO, "cannot send to %s: %m", attempt->to->path);
		if (!uf_attempt_wait(attempt, fd, POLLOUT))
			return uf_fail(err, -ETIMEDOUT, "nobody reads from %s", attempt->to->path);
	}
	return 0;
}

static int send_message(struct uf_attempt *attempt, struct uf_error *err)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = attempt->to->path, *line = format(attempt);

	if (!line)
		return uf_no_memory(err);
	if (strlen(path) >= sizeof(address.sun_path))
		return uf_fail(err, -ENAMETOOLONG, "%s is too long for a socket", path);
	memcpy(address.sun_path, path, strlen(path) + 1);

	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return uf_fail(err, -EIO, "cannot make a Unix socket: %m");

	int rc = connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0
			 ? uf_fail(err, -EIO, "cannot connect to %s: %m", path)
			 : send_when_able(attempt, fd, line, err);

	close(fd);
	return rc;
}

const struct uf_channel uf_syslog_channel = { .name = "syslog", .send = send_message };
