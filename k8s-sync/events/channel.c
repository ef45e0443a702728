#include "k8s-sync/events/channel.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "k8s-sync/clock.h"

int uf_attempt_time_left(struct uf_attempt *attempt)
{
	eventfd_t count;

	eventfd_read(attempt->wake_fd, &count);

	int64_t stop_ms = *attempt->stop_ms;
	int64_t left_ms = MIN(attempt->deadline_ms, stop_ms) - uf_monotonic_ms();

	return (int)MAX(left_ms, 0);
}

bool uf_attempt_wait(struct uf_attempt *attempt, int fd, short events)
{
	struct pollfd fds[] = { { .fd = fd, .events = events },
				{ .fd = attempt->wake_fd, .events = POLLIN } };
	int left_ms = uf_attempt_time_left(attempt);

	if (left_ms)
		poll(fds, UF_COUNT(fds), left_ms);
	return left_ms;
}
