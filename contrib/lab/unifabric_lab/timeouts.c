/* Preloaded into OpenSM, to time out its requests to other subnet managers as the kernel would.
 *
 * ibsim fails a MAD that it cannot deliver, but forgets one that it has handed to a program. A
 * manager that is just starting or stopping may never answer, and the sender's sweep would then
 * wait for ever. So would PerfMgr, if OpenSM were to stop in the middle of its pass. */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Far longer than OpenSM asks for, so that a busy machine loses no answer. */
enum { PATIENCE_S = 5 };
/* PerfMgr is between two passes if it sends nothing for this long. */
enum { QUIET_US = 250000 };

/* A free slot has no deadline. */
static struct request {
	time_t deadline;
	int agent;
	struct umad_smp smp;
} requests[64];
#define END (requests + sizeof(requests) / sizeof(*requests))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool perfmgr_sent;
static __typeof__(umad_send) *real_send;
static __typeof__(umad_recv) *real_recv;

__attribute__((constructor)) static void find_libibumad(void)
{
	real_send = dlsym(RTLD_NEXT, "umad_send");
	real_recv = dlsym(RTLD_NEXT, "umad_recv");
}

static time_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec;
}

static bool is_between_managers(const struct umad_smp *smp)
{
	return (smp->mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED ||
		smp->mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE) &&
	       (be16toh(smp->attr_id) == UMAD_SM_ATTR_SM_INFO ||
		be16toh(smp->attr_id) == UMAD_ATTR_NOTICE);
}

static void remember(int agent, void *umad)
{
	struct request *request = requests;

	pthread_mutex_lock(&lock);
	while (request < END - 1 && request->deadline)
		request++;
	request->deadline = now() + PATIENCE_S;
	request->agent = agent;
	memcpy(&request->smp, umad_get_mad(umad), sizeof(request->smp));
	pthread_mutex_unlock(&lock);
}

/* The upper half of a transaction ID belongs to the driver. */
static void settle(const struct umad_smp *answer)
{
	pthread_mutex_lock(&lock);
	for (struct request *request = requests; request < END; request++)
		if ((uint32_t)be64toh(request->smp.tid) == (uint32_t)be64toh(answer->tid))
			request->deadline = 0;
	pthread_mutex_unlock(&lock);
}

/* Returns the agent of a request that is overdue, which it puts in 'umad', or -1. */
static int take_overdue(void *umad)
{
	int agent = -1;

	pthread_mutex_lock(&lock);
	for (struct request *request = requests; agent < 0 && request < END; request++) {
		if (!request->deadline || request->deadline > now())
			continue;
		request->deadline = 0;
		agent = request->agent;
		memset(umad, 0, umad_size());
		((struct ib_user_mad *)umad)->status = ETIMEDOUT;
		memcpy(umad_get_mad(umad), &request->smp, sizeof(request->smp));
	}
	pthread_mutex_unlock(&lock);
	return agent;
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	const struct umad_smp *smp = umad_get_mad(umad);

	if (smp->mgmt_class == UMAD_CLASS_PERF_MGMT)
		perfmgr_sent = true;
	if (timeout_ms && is_between_managers(smp))
		remember(agentid, umad);
	return real_send(portid, agentid, umad, length, timeout_ms, retries);
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	if (timeout_ms >= 0)
		return real_recv(portid, umad, length, timeout_ms);

	int agent;

	do {
		agent = take_overdue(umad);
		if (agent < 0)
			agent = real_recv(portid, umad, length, 1000);
	} while (agent == -ETIMEDOUT);

	const struct umad_smp *smp = umad_get_mad(umad);

	if (agent >= 0 && is_between_managers(smp) &&
	    (umad_status(umad) || smp->method & UMAD_METHOD_RESP_MASK))
		settle(smp);
	return agent;
}

/* As it stops, OpenSM first takes PerfMgr's answers away with this, and then joins its thread. */
void cl_disp_unregister(void *handle);
void cl_disp_unregister(void *handle)
{
	__typeof__(cl_disp_unregister) *real = dlsym(RTLD_NEXT, "cl_disp_unregister");

	while (atomic_exchange(&perfmgr_sent, false))
		usleep(QUIET_US);
	real(handle);
}
