#include "lldpd-hook/gnmi/pool.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"
#include "lldpd-hook/gnmi/grpc.h"
#include "lldpd-hook/gnmi/session.h"

/* Calls begin a few at a time, so that a switch that is connected is heard between handshakes. */
enum { EVENTS_PER_ROUND = 32, CALLS_PER_ROUND = 8 };

struct uf_gnmi_follower {
	struct uf_target target;
	void *owner;

	/* Under the lock: */
	struct uf_gnmi_follower *prev, *next; /* In 'added', until the thread takes it. */
	struct uf_gnmi_follower *prev_news, *next_news;
	struct uf_sighting *news;
	bool dropped;

	/* The thread's: */
	struct uf_session session;
	struct uf_rpc rpc;
	int64_t due_ms;
	curl_socket_t socket;
	bool flowing; /* Bytes came. libcurl 7.88 may hold more, and yet wait on the socket. */
};

struct uf_pool {
	pthread_t thread;
	int wake_fd, mail_fd, epoll_fd;

	pthread_mutex_t lock;
	struct uf_gnmi_follower *added, *with_news;
	bool stop;

	/* The thread's: */
	CURLM *multi;
	struct uf_gnmi_follower *followers;
	int64_t curl_due_ms;
};

/* Under the lock. */
static struct uf_sighting *take_news(struct uf_pool *pool, struct uf_gnmi_follower *follower)
{
	struct uf_sighting *news = follower->news;

	if (news)
		DL_DELETE2(pool->with_news, follower, prev_news, next_news);
	follower->news = NULL;
	return news;
}

static void post(struct uf_pool *pool, struct uf_gnmi_follower *follower, struct uf_sighting *news)
{
	pthread_mutex_lock(&pool->lock);

	struct uf_sighting *outdated = follower->dropped ? news : take_news(pool, follower);

	if (!follower->dropped) {
		follower->news = news;
		DL_APPEND2(pool->with_news, follower, prev_news, next_news);
	}
	pthread_mutex_unlock(&pool->lock);
	uf_sighting_free(outdated);
	eventfd_write(pool->wake_fd, 1);
}

static int on_socket(CURL *easy, curl_socket_t socket, int what, void *context,
		     void *data UF_UNUSED)
{
	const struct uf_pool *pool = context;
	struct epoll_event event = { (what & CURL_POLL_IN ? EPOLLIN : 0) |
					     (what & CURL_POLL_OUT ? EPOLLOUT : 0),
				     .data.fd = socket };
	char *follower = NULL;

	/* A socket that cannot be watched ends in its session's timeout. */
	epoll_ctl(pool->epoll_fd, EPOLL_CTL_DEL, socket, NULL);
	if (what == CURL_POLL_REMOVE)
		return 0;
	epoll_ctl(pool->epoll_fd, EPOLL_CTL_ADD, socket, &event);
	if (!curl_easy_getinfo(easy, CURLINFO_PRIVATE, &follower) && follower)
		((struct uf_gnmi_follower *)follower)->socket = socket;
	return 0;
}

static int on_timer(CURLM *multi UF_UNUSED, long timeout_ms, void *context)
{
	struct uf_pool *pool = context;

	pool->curl_due_ms = timeout_ms < 0 ? UF_NEVER : uf_monotonic_ms() + timeout_ms;
	return 0;
}

static void receive(void *context, const char *bytes, size_t size)
{
	struct uf_gnmi_follower *follower = context;

	uf_session_receive(&follower->session, bytes, size, uf_monotonic_ms());
	follower->flowing = true;
	follower->due_ms = 0;
}

static void hang_up(struct uf_pool *pool, struct uf_gnmi_follower *follower)
{
	if (follower->rpc.easy)
		curl_multi_remove_handle(pool->multi, follower->rpc.easy);
	uf_rpc_close(&follower->rpc);
	follower->flowing = false;
}

static void call(struct uf_pool *pool, struct uf_gnmi_follower *follower)
{
	struct uf_session *session = &follower->session;
	struct uf_arena arena = { 0 };
	struct uf_gnmi_request request =
		uf_gnmi_request(&arena, follower->target.dialect, session->way, session->scope);
	struct uf_fault fault = { 0 };

	uf_target_check_pem(&follower->target, &fault);
	if (!fault.reason && (!uf_rpc_open(&follower->rpc, request) ||
			      curl_multi_add_handle(pool->multi, follower->rpc.easy)))
		uf_fault_set(&fault, UF_UNREACHABLE,
			     "The hook is out of memory, or its libcurl lacks HTTP/2.");
	if (fault.reason) {
		uf_rpc_close(&follower->rpc);
		uf_session_end(session, &fault, false, uf_monotonic_ms());
	}
	uf_arena_free(&arena);
}

/* Returns whether it began a call. */
static bool step(struct uf_pool *pool, struct uf_gnmi_follower *follower)
{
	struct uf_session_step next = uf_session_step(&follower->session, uf_monotonic_ms());

	if (next.news)
		post(pool, follower, next.news);
	if (next.action == UF_SESSION_CALL)
		call(pool, follower);
	if (next.action == UF_SESSION_HANG_UP)
		hang_up(pool, follower);
	follower->due_ms = next.action == UF_SESSION_WAIT ? next.wake_ms : 0;
	return next.action == UF_SESSION_CALL;
}

/* Returns when to be called again. */
static int64_t step_all(struct uf_pool *pool)
{
	int64_t now_ms = uf_monotonic_ms(), wake_ms = now_ms + UF_MINUTE;
	struct uf_gnmi_follower *follower;
	size_t calls = 0;

	DL_FOREACH (pool->followers, follower) {
		if (now_ms >= follower->due_ms && (follower->rpc.easy || calls < CALLS_PER_ROUND))
			calls += step(pool, follower);
		wake_ms = MIN(wake_ms, follower->flowing ? 0 : follower->due_ms);
	}
	return MIN(wake_ms, pool->curl_due_ms);
}

static void finish(struct uf_pool *pool, struct uf_gnmi_follower *follower, CURLcode code)
{
	struct uf_fault fault;
	bool declined = uf_rpc_explain(&follower->rpc, code, &fault);

	hang_up(pool, follower);
	/* What came with the end may be a whole answer. */
	if (follower->session.state != UF_SESSION_ASKING)
		step(pool, follower);
	uf_session_end(&follower->session, &fault, declined, uf_monotonic_ms());
	follower->due_ms = 0;
}

static void transfer(struct uf_pool *pool, const struct epoll_event *events, int n_events)
{
	struct uf_gnmi_follower *follower;
	int count;

	DL_FOREACH (pool->followers, follower) {
		if (!follower->flowing)
			continue;
		follower->flowing = false;
		curl_multi_socket_action(pool->multi, follower->socket, CURL_CSELECT_IN, &count);
	}
	for (int i = 0; i < n_events; i++)
		if (events[i].data.fd != pool->mail_fd)
			curl_multi_socket_action(pool->multi, events[i].data.fd, 0, &count);
	if (uf_monotonic_ms() >= pool->curl_due_ms) {
		long timeout_ms = -1;

		curl_multi_socket_action(pool->multi, CURL_SOCKET_TIMEOUT, 0, &count);
		/* The callback is not called again for a time that it has been told. */
		curl_multi_timeout(pool->multi, &timeout_ms);
		on_timer(pool->multi, timeout_ms, pool);
	}
	for (const CURLMsg *done; (done = curl_multi_info_read(pool->multi, &count));) {
		char *owner;

		curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
		finish(pool, (struct uf_gnmi_follower *)owner, done->data.result);
	}
}

/* Returns false when it is time to stop. */
static bool check_mail(struct uf_pool *pool)
{
	struct uf_gnmi_follower *follower, *next, *gone = NULL;
	eventfd_t count;

	if (eventfd_read(pool->mail_fd, &count) < 0)
		return true;
	pthread_mutex_lock(&pool->lock);

	bool stop = pool->stop;

	DL_CONCAT(pool->followers, pool->added);
	pool->added = NULL;
	DL_FOREACH_SAFE (pool->followers, follower, next) {
		if (stop || follower->dropped) {
			DL_DELETE(pool->followers, follower);
			DL_APPEND(gone, follower);
		}
	}
	pthread_mutex_unlock(&pool->lock);
	DL_FOREACH_SAFE (gone, follower, next) {
		hang_up(pool, follower);
		uf_session_close(&follower->session);
		uf_sighting_free(follower->news);
		uf_arena_free(&follower->target.arena);
		free(follower);
	}
	return !stop;
}

static void *work(void *context)
{
	struct uf_pool *pool = context;
	struct epoll_event events[EVENTS_PER_ROUND];

	while (check_mail(pool)) {
		int64_t wake_ms = step_all(pool), wait_ms = wake_ms - uf_monotonic_ms();

		transfer(pool, events,
			 epoll_wait(pool->epoll_fd, events, EVENTS_PER_ROUND, MAX(wait_ms, 0)));
	}
	return NULL;
}

static void free_pool(struct uf_pool *pool)
{
	curl_multi_cleanup(pool->multi);
	if (pool->epoll_fd >= 0)
		close(pool->epoll_fd);
	if (pool->mail_fd >= 0)
		close(pool->mail_fd);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

struct uf_pool *uf_pool_start(int wake_fd)
{
	struct uf_pool *pool = malloc(sizeof(*pool));

	if (!pool)
		return NULL;
	*pool = (struct uf_pool){
		.wake_fd = wake_fd,
		.mail_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.multi = curl_multi_init(),
		.curl_due_ms = UF_NEVER,
	};

	struct epoll_event mail = { EPOLLIN, .data.fd = pool->mail_fd };

	if (!pool->multi || epoll_ctl(pool->epoll_fd, EPOLL_CTL_ADD, pool->mail_fd, &mail) ||
	    curl_multi_setopt(pool->multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING) ||
	    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, on_socket) ||
	    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool) ||
	    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, on_timer) ||
	    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool) ||
	    uf_thread_start(&pool->thread, "unifabric-gnmi", work, pool)) {
		free_pool(pool);
		return NULL;
	}
	return pool;
}

struct uf_gnmi_follower *uf_pool_follow(struct uf_pool *pool, struct uf_target *target, void *owner)
{
	struct uf_gnmi_follower *follower = malloc(sizeof(*follower));

	if (!follower) {
		uf_arena_free(&target->arena);
		return NULL;
	}
	*follower = (struct uf_gnmi_follower){
		.target = *target,
		.owner = owner,
		.session.table.dialect = target->dialect,
		.rpc = { &follower->target, receive, .context = follower },
	};
	target->arena = (struct uf_arena){ 0 };
	pthread_mutex_lock(&pool->lock);
	DL_APPEND(pool->added, follower);
	pthread_mutex_unlock(&pool->lock);
	eventfd_write(pool->mail_fd, 1);
	return follower;
}

void uf_pool_drop(struct uf_pool *pool, struct uf_gnmi_follower *follower)
{
	if (!follower)
		return;
	pthread_mutex_lock(&pool->lock);
	follower->dropped = true;
	uf_sighting_free(take_news(pool, follower));
	pthread_mutex_unlock(&pool->lock);
	eventfd_write(pool->mail_fd, 1);
}

struct uf_sighting *uf_pool_take(struct uf_pool *pool, void **owner)
{
	struct uf_sighting *news = NULL;

	pthread_mutex_lock(&pool->lock);
	if (pool->with_news) {
		*owner = pool->with_news->owner;
		news = take_news(pool, pool->with_news);
	}
	pthread_mutex_unlock(&pool->lock);
	return news;
}

void uf_pool_stop(struct uf_pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->stop = true;
	pthread_mutex_unlock(&pool->lock);
	eventfd_write(pool->mail_fd, 1);
	pthread_join(pool->thread, NULL);
	free_pool(pool);
}
