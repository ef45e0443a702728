/* The hook's child for the latency probe. It ends when the hook closes its standard input, and says
 * on standard error why it cannot work. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lldpd-hook/latency/answer.h"
#include "lldpd-hook/latency/ask.h"

/* A NIC's queues are locked in memory: some pages for each connection. */
enum { LOCKED_KIB = 1024 };

struct probe {
	struct rdma_event_channel *channel;
	struct rdma_cm_id *listener;
	struct uf_guests guests;
	struct uf_visit visits[UF_LATENCY_MOST_PEERS];
};

/* Trying it also tells whether a capability lifts the limit. */
static void check_locked_memory(void)
{
	size_t size = (size_t)LOCKED_KIB << 10;
	void *trial = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (trial == MAP_FAILED)
		errx(EXIT_FAILURE,
		     "locked memory is limited to %ju KiB, and %d KiB are needed: raise "
		     "LimitMEMLOCK=, or in a pod add IPC_LOCK",
		     (uintmax_t)limit.rlim_cur >> 10, LOCKED_KIB);
	munmap(trial, size);
}

static void start_listening(struct probe *probe, uint16_t port)
{
	union uf_latency_socket any = { .v6 = { .sin6_family = AF_INET6,
						.sin6_port = htons(port) } };
	int only_v6 = 0;

	probe->channel = rdma_create_event_channel();
	if (!probe->channel)
		errx(EXIT_FAILURE,
		     "no RDMA device can be opened (%s): load rdma_ucm, and let the hook use "
		     "/dev/infiniband, which its systemd unit hides",
		     strerror(errno));
	check_locked_memory();
	if (fcntl(probe->channel->fd, F_SETFL, O_NONBLOCK) ||
	    rdma_create_id(probe->channel, &probe->listener, NULL, RDMA_PS_TCP) ||
	    rdma_set_option(probe->listener, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &only_v6,
			    sizeof(only_v6)) ||
	    rdma_bind_addr(probe->listener, &any.any) ||
	    rdma_listen(probe->listener, UF_LATENCY_MOST_GUESTS))
		err(EXIT_FAILURE, "cannot listen on RDMA port %d", port);
}

static void tell(const struct uf_latency_report *report)
{
	send(STDIN_FILENO, report, sizeof(*report), MSG_NOSIGNAL);
}

/* Returns false once the hook has gone. */
static bool take_order(struct probe *probe)
{
	struct uf_latency_order order;

	if (recv(STDIN_FILENO, &order, sizeof(order), MSG_TRUNC) != sizeof(order))
		return false;
	for (size_t i = 0; i < UF_COUNT(probe->visits); i++) {
		if (!probe->visits[i].report.ticket) {
			uf_visit_begin(&probe->visits[i], probe->channel, order);
			return true;
		}
	}
	tell(&(struct uf_latency_report){ order.ticket, UF_LATENCY_LOCAL,
					  .detail = "too many visits are under way" });
	return true;
}

/* One at a time, so that a flood of requests starves no visit. */
static void take_event(struct probe *probe)
{
	struct rdma_cm_event *lent;

	if (rdma_get_cm_event(probe->channel, &lent))
		return;

	struct rdma_cm_event event = *lent;
	bool is_request = event.event == RDMA_CM_EVENT_CONNECT_REQUEST;
	bool expected = is_request && uf_guest_is_expected(lent);

	/* An ID cannot be destroyed before this. */
	rdma_ack_cm_event(lent);
	if (is_request) {
		uf_guests_admit(&probe->guests, event.id, expected);
		return;
	}
	for (size_t i = 0; i < UF_COUNT(probe->visits); i++)
		if (probe->visits[i].end.id == event.id)
			uf_visit_notice(&probe->visits[i], &event);
	uf_guests_notice(&probe->guests, &event);
}

/* Ends what is over, and returns the timeout for poll(). */
static int sweep(struct probe *probe)
{
	int64_t now_ns = uf_monotonic_ns(), next_ns = uf_guests_expire(&probe->guests, now_ns);

	for (size_t i = 0; i < UF_COUNT(probe->visits); i++) {
		struct uf_visit *visit = &probe->visits[i];

		if (!visit->report.ticket)
			continue;
		if (now_ns >= visit->end.deadline_ns)
			uf_visit_expire(visit);
		if (visit->over) {
			tell(&visit->report);
			uf_visit_close(visit);
		} else {
			next_ns = MIN(next_ns, visit->end.deadline_ns);
		}
	}
	return next_ns == INT64_MAX ? -1 : (int)((next_ns - now_ns) / UF_NS_PER_MS) + 1;
}

static bool turn(struct probe *probe)
{
	enum { EVENTS = UF_LATENCY_MOST_PEERS, ORDERS, N_FDS };
	struct pollfd fds[N_FDS] = { [EVENTS] = { .fd = probe->channel->fd, .events = POLLIN },
				     [ORDERS] = { .fd = STDIN_FILENO, .events = POLLIN } };
	int timeout_ms = sweep(probe);

	for (size_t i = 0; i < UF_COUNT(probe->visits); i++) {
		const struct ibv_comp_channel *completions = probe->visits[i].end.completions;

		fds[i] = (struct pollfd){ completions ? completions->fd : -1, .events = POLLIN };
	}
	if (poll(fds, N_FDS, timeout_ms) <= 0)
		return true;
	/* Completions first, since their clocks are running. */
	for (size_t i = 0; i < UF_COUNT(probe->visits); i++)
		if (fds[i].revents)
			uf_visit_wake(&probe->visits[i]);
	if (fds[EVENTS].revents)
		take_event(probe);
	return !fds[ORDERS].revents || take_order(probe);
}

int main(int argc, char **argv)
{
	static struct probe probe;

	if (argc != 3 || strcmp(argv[1], UF_LATENCY_DIALECT) != 0)
		errx(EXIT_FAILURE, "only the hook of the same release can run this: restart it");
	start_listening(&probe, (uint16_t)strtoul(argv[2], NULL, 10));
	tell(&(struct uf_latency_report){ 0 });
	while (turn(&probe))
		continue;
	return EXIT_SUCCESS;
}
