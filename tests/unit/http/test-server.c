#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/server.h"
#include "tests/unit/unit.h"

static struct uf_http_server *server;
static struct sockaddr_in address;
static int reservation;

static unsigned int tell_signals(void *context UF_UNUSED, FILE *body)
{
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	fputs(sigismember(&mask, SIGPIPE) && sigismember(&mask, SIGTERM) ? "blocked" : "open",
	      body);
	return 200;
}

/* A socket that is bound and does not listen keeps the port from all but a server that asks for it.
 */
static void start(int64_t client_ms)
{
	static const struct uf_http_page page = { "/signals", NULL, tell_signals };
	socklen_t size = sizeof(address);
	struct uf_error err;

	address = (struct sockaddr_in){ AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	reservation = socket(AF_INET, SOCK_STREAM, 0);
	require(!setsockopt(reservation, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	require(!bind(reservation, (struct sockaddr *)&address, size));
	require(!getsockname(reservation, (struct sockaddr *)&address, &size));
	require(!uf_http_start(&(struct uf_http_options){ &page, 1, NULL, client_ms }, &server,
			       &err));
	uf_http_listen(server, &(struct uf_endpoint_config){ .port = ntohs(address.sin_port),
							     .address = "127.0.0.1" });
}

static int stop(void **state UF_UNUSED)
{
	uf_http_stop(server);
	return close(reservation);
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

TEST(it_only_shows_its_pages)
{
	start(UF_HOUR);
	assert_contains(answer(call("GET /signals?a=b HTTP/1.1\r\nHost: x\r\n\r\n")),
			"\r\n\r\nblocked");
	assert_contains(answer(call("HEAD /signals HTTP/1.0\r\n\r\n")), " 200 ");
	assert_contains(answer(call("GET / HTTP/1.0\r\n\r\n")), "There are:\n/signals\n");
	assert_contains(answer(call("PUT /signals HTTP/1.0\r\nContent-Length: 9999999\r\n\r\n")),
			" 405 ");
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(it_only_shows_its_pages, stop),
		cmocka_unit_test_teardown(a_request_that_is_too_long_is_refused, stop),
		cmocka_unit_test_teardown(the_oldest_clients_make_room, stop),
		cmocka_unit_test_teardown(a_client_that_trickles_runs_out_of_time, stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
