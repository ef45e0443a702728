#include <dlfcn.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/crowd.h"
#include "k8s-sync/http/office.h"
#include "k8s-sync/http/server.h"
#include "tests/unit/unit.h"

static struct uf_http_server *server;
static struct sockaddr_in address;
static int reservation;

static atomic_int open_streams;
static int niceness; /* The test's own. */

static ssize_t read_forever(void *context UF_UNUSED, char *buffer, size_t size)
{
	memset(buffer, 'x', size);
	return (ssize_t)size;
}

static ssize_t read_once(void *context, char *buffer, size_t size UF_UNUSED)
{
	return (*(int *)context)++ ? 0 : sprintf(buffer, "tail");
}

static ssize_t read_badly(void *context UF_UNUSED, char *buffer UF_UNUSED, size_t size UF_UNUSED)
{
	return -ENOMEM;
}

static void close_stream(void *context)
{
	free(context);
	open_streams--;
}

static void stream(struct uf_http_reply *reply, ssize_t (*read)(void *, char *, size_t))
{
	fputs("head", reply->body);
	reply->rest = (struct uf_http_stream){ read, close_stream, calloc(1, sizeof(int)) };
	open_streams++;
}

/* The library panics when it cannot close a descriptor. */
static void make_it_panic(void)
{
	struct MHD_Daemon *victim = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
		(MHD_AccessHandlerCallback)(void (*)(void))abort, NULL, MHD_OPTION_END);

	close(MHD_get_daemon_info(victim, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
	MHD_stop_daemon(victim);
}

static atomic_bool drops_next;
static atomic_int reused_fd;

/* Version 1.0 accepts a connection now, and may close it in MHD_run() without a word. This does
 * that, and gives the descriptor's number to another part of the process. */
enum MHD_Result MHD_add_connection(struct MHD_Daemon *daemon, MHD_socket client_socket,
				   const struct sockaddr *addr, socklen_t addrlen)
{
	typeof(MHD_add_connection) *real = (typeof(real))dlsym(RTLD_NEXT, "MHD_add_connection");

	if (!atomic_exchange(&drops_next, false))
		return real(daemon, client_socket, addr, addrlen);
	reused_fd = client_socket;
	dup2(reservation, client_socket);
	return MHD_YES;
}

static struct uf_office *office;
static atomic_bool is_busy;
static atomic_int attempts;

static int answer_when_idle(struct uf_query *query)
{
	attempts++;
	uf_query_add_json(query, cJSON_CreateString(uf_pairs_get(query->arguments, "echo")));
	return is_busy ? uf_fail(&query->err, -EBUSY, "busy") : 0;
}

static int refuse(struct uf_query *query)
{
	return uf_fail(&query->err, -ENOENT, "no \"such\" thing");
}

static const struct uf_office_route routes[] = {
	{ "/idle", answer_when_idle },
	{ "/refused", refuse },
	{ 0 },
};

static unsigned int handle(void *context UF_UNUSED, const struct uf_http_request *request,
			   struct uf_http_reply *reply)
{
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	if (uf_same(request->path, "/signals") && sigismember(&mask, SIGPIPE) &&
	    sigismember(&mask, SIGTERM))
		fputs("blocked", reply->body);
	if (uf_same(request->path, "/priority") &&
	    getpriority(PRIO_PROCESS, 0) == MIN(niceness + 10, 19))
		fputs("low", reply->body);
	if (uf_same(request->path, "/query"))
		UF_EACH (pair, request->query)
			fprintf(reply->body, "[%s:%s]", pair->key, pair->value);
	if (uf_same(request->path, "/endless"))
		stream(reply, read_forever);
	if (uf_same(request->path, "/short"))
		stream(reply, read_once);
	if (uf_same(request->path, "/broken"))
		stream(reply, read_badly);
	if (uf_same(request->path, "/panic"))
		make_it_panic();
	return (office ? uf_office_serve(office, request->path, request, reply) : 0) ?: 200;
}

/* A socket that is bound and does not listen keeps the port from all but a server that asks for it.
 */
static void start(int64_t patience_ms)
{
	socklen_t size = sizeof(address);
	struct uf_error err;

	niceness = getpriority(PRIO_PROCESS, 0);
	address = (struct sockaddr_in){ AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	reservation = socket(AF_INET, SOCK_STREAM, 0);
	require(!setsockopt(reservation, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	require(!bind(reservation, (struct sockaddr *)&address, size));
	require(!getsockname(reservation, (struct sockaddr *)&address, &size));
	require(!uf_http_start(&(struct uf_http_options){ handle, NULL, patience_ms }, &server,
			       &err));
	uf_http_listen(server, &(struct uf_endpoint_config){ .port = ntohs(address.sin_port),
							     .address = "127.0.0.1" });
}

static int stop(void **state UF_UNUSED)
{
	uf_http_stop(server);
	uf_office_close(office);
	office = NULL;
	return close(reservation) || open_streams;
}

/* Connects as soon as the server listens, and sends 'text'. */
static int call(const char *text)
{
	for (int64_t end_ms = uf_monotonic_ms() + UF_MINUTE;; poll(NULL, 0, 1)) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (!connect(fd, (struct sockaddr *)&address, sizeof(address))) {
			send(fd, text, strlen(text), MSG_NOSIGNAL);
			return fd;
		}
		close(fd);
		require(uf_monotonic_ms() < end_ms);
	}
}

/* Reads until the server hangs up. */
static const char *answer(int fd)
{
	static char text[2048];
	size_t length = 0;

	for (ssize_t n = 1; n > 0; length += MAX(n, 0)) {
		require(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, UF_MINUTE) == 1);
		n = read(fd, text + length, sizeof(text) - 1 - length);
	}
	text[length] = '\0';
	close(fd);
	return text;
}

TEST(it_only_answers_reads)
{
	start(UF_HOUR);
	assert_contains(answer(call("GET /signals?a=b HTTP/1.1\r\nHost: x\r\n\r\n")),
			"\r\n\r\nblocked");
	assert_contains(answer(call("HEAD /signals HTTP/1.0\r\n\r\n")), " 200 ");
	assert_contains(answer(call("GET / HTTP/1.0\r\n\r\n")), "Options: nosniff\r\n");
	assert_contains(answer(call("GET /priority HTTP/1.0\r\n\r\n")), "\r\n\r\nlow");
	assert_int_equal(getpriority(PRIO_PROCESS, 0), niceness);
	assert_contains(answer(call("GET /query?a=1%262&b&c=x+y HTTP/1.0\r\n\r\n")),
			"[a:1&2][b:][c:x y]");
	assert_string_equal(answer(call("\x16\x03\x01")), ""); /* TLS, with no certificate. */
	assert_contains(answer(call("PUT /signals HTTP/1.0\r\nContent-Length: 9999999\r\n\r\n")),
			" 405 ");
}

TEST(a_descriptor_that_the_library_closed_is_left_alone)
{
	start(UF_HOUR);
	drops_next = true;
	assert_string_equal(answer(call("GET / HTTP/1.0\r\n\r\n")), "");
	assert_contains(answer(call("GET / HTTP/1.0\r\n\r\n")), " 200 ");
	assert_int_equal(fcntl(reused_fd, F_GETFD), 0);
	close(reused_fd);
}

TEST(a_request_that_is_too_long_is_refused)
{
	static char request[2 * UF_HTTP_REQUEST_LIMIT];

	start(UF_HOUR);
	snprintf(request, sizeof(request), "GET /signals HTTP/1.0\r\nA: %0*d\r\n\r\n",
		 UF_HTTP_REQUEST_LIMIT, 0);
	assert_null(strstr(answer(call(request)), "blocked"));
	assert_contains(answer(call("GET /signals HTTP/1.0\r\n\r\n")), "blocked");
}

TEST(the_oldest_clients_make_room)
{
	int slow[4 * UF_HTTP_MOST_CLIENTS];

	start(UF_HOUR);
	for (size_t i = 0; i < UF_COUNT(slow); i++)
		slow[i] = call("GET /signals HTTP/1.0\r\n");
	assert_contains(answer(call("GET /signals HTTP/1.0\r\n\r\n")), "blocked");
	for (size_t i = 0; i < UF_COUNT(slow); i++) {
		if (i <= UF_COUNT(slow) - UF_HTTP_MOST_CLIENTS) {
			assert_string_equal(answer(slow[i]), "");
		} else {
			send(slow[i], "\r\n", 2, MSG_NOSIGNAL);
			assert_contains(answer(slow[i]), "blocked");
		}
	}
}

TEST(a_client_that_trickles_runs_out_of_time)
{
	start(100);

	int fd = call("GET /");

	for (int sent = 0; !poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 10); sent++) {
		require(sent < UF_HTTP_REQUEST_LIMIT / 4);
		send(fd, "a", 1, MSG_NOSIGNAL);
	}
	assert_string_equal(answer(fd), "");
}

TEST(only_a_whole_stream_has_its_last_chunk)
{
	start(UF_HOUR);
	assert_contains(answer(call("GET /short HTTP/1.1\r\nHost: x\r\n\r\n")),
			"\r\n4\r\nhead\r\n4\r\ntail\r\n0\r\n\r\n");
	assert_null(strstr(answer(call("GET /broken HTTP/1.1\r\nHost: x\r\n\r\n")), "\r\n0\r\n"));
	assert_contains(answer(call("HEAD /endless HTTP/1.1\r\nHost: x\r\n\r\n")), " 200 ");
}

static void take(int fd, size_t size)
{
	static char block[64 << 10];

	for (ssize_t n; size; size -= n) {
		n = read(fd, block, MIN(size, sizeof(block)));
		require(n > 0);
	}
}

TEST(an_endless_answer_leaves_room_for_others)
{
	int idle[2 * UF_HTTP_MOST_CLIENTS];

	start(UF_HOUR);

	int steady = call("GET /endless HTTP/1.0\r\n\r\n");

	take(steady, 1);
	for (size_t i = 0; i < UF_COUNT(idle); i++)
		idle[i] = call("");
	assert_contains(answer(call("GET /signals HTTP/1.0\r\n\r\n")), "blocked");
	take(steady, 64 << 20);
	close(steady);
	for (size_t i = 0; i < UF_COUNT(idle); i++)
		close(idle[i]);
}

TEST(those_who_do_not_read_keep_nobody_out)
{
	int deaf[2 * UF_HTTP_MOST_CLIENTS];

	start(UF_HOUR);
	for (size_t i = 0; i < UF_COUNT(deaf); i++) {
		deaf[i] = call("GET /endless HTTP/1.0\r\n\r\n");
		take(deaf[i], 1);
	}
	assert_contains(answer(call("GET /short HTTP/1.0\r\n\r\n")), "headtail");
	assert_in_range(open_streams, 1, UF_HTTP_MOST_READERS + 1);
	for (size_t i = 0; i < UF_COUNT(deaf); i++)
		close(deaf[i]);
}

static void start_busy_office(void)
{
	require(!uf_office_open(routes, NULL, &office, &(struct uf_error){ 0 }));
	is_busy = true;
	attempts = 0;
	start(UF_HOUR);
}

static void await_attempt(void)
{
	for (int64_t end_ms = uf_monotonic_ms() + UF_MINUTE; !attempts; poll(NULL, 0, 1))
		require(uf_monotonic_ms() < end_ms);
}

TEST(a_request_that_waits_holds_up_no_other)
{
	start_busy_office();

	int waiting = call("GET /idle?echo=a HTTP/1.0\r\n\r\n");

	await_attempt();
	assert_contains(answer(call("GET /signals HTTP/1.0\r\n\r\n")), "blocked");
	assert_contains(answer(call("GET /refused HTTP/1.0\r\n\r\n")),
			"\r\n\r\n{\"error\":\"no \\\"such\\\" thing\"}");
	is_busy = false;
	assert_contains(answer(waiting), "\r\n\r\n{\"items\":[\"a\"]}\n");
}

/* The others still wait when the server stops. */
TEST(one_request_too_many_is_refused_at_once)
{
	struct pollfd fds[UF_OFFICE_QUEUE + 1];

	start_busy_office();
	for (size_t i = 0; i < UF_COUNT(fds); i++)
		fds[i] = (struct pollfd){ call("GET /idle?echo=a HTTP/1.0\r\n\r\n"), POLLIN, 0 };
	assert_int_equal(poll(fds, UF_COUNT(fds), UF_MINUTE), 1);
	for (size_t i = 0; i < UF_COUNT(fds); i++) {
		if (fds[i].revents)
			assert_contains(answer(fds[i].fd), "too many are asking");
		else
			close(fds[i].fd);
	}
}

/* In a child, since what the library held is lost. */
TEST(a_panic_of_the_library_ends_only_the_serving)
{
	pid_t child = fork();
	int status;

	if (!child) {
		start(UF_HOUR);

		bool unanswered = !*answer(call("GET /panic HTTP/1.0\r\n\r\n"));
		bool refused = connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address,
				       sizeof(address));

		uf_http_stop(server);
		_exit(!unanswered || !refused);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(it_only_answers_reads, stop),
		cmocka_unit_test_teardown(a_descriptor_that_the_library_closed_is_left_alone, stop),
		cmocka_unit_test_teardown(a_request_that_is_too_long_is_refused, stop),
		cmocka_unit_test_teardown(the_oldest_clients_make_room, stop),
		cmocka_unit_test_teardown(a_client_that_trickles_runs_out_of_time, stop),
		cmocka_unit_test_teardown(only_a_whole_stream_has_its_last_chunk, stop),
		cmocka_unit_test_teardown(an_endless_answer_leaves_room_for_others, stop),
		cmocka_unit_test_teardown(those_who_do_not_read_keep_nobody_out, stop),
		cmocka_unit_test_teardown(a_request_that_waits_holds_up_no_other, stop),
		cmocka_unit_test_teardown(one_request_too_many_is_refused_at_once, stop),
		cmocka_unit_test(a_panic_of_the_library_ends_only_the_serving),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
