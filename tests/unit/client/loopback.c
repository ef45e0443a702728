#include "tests/unit/client/loopback.h"

#include "tests/unit/unit.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/unit/scratch.h"

static int listener = -1;

const char *loopback_kubeconfig(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	char text[256];

	if (listener >= 0)
		return scratch_path("loopback");
	signal(SIGPIPE, SIG_IGN);
	listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	require(listener >= 0 && !bind(listener, (struct sockaddr *)&address, size) &&
		!listen(listener, 8) && !getsockname(listener, (struct sockaddr *)&address, &size));
	/* Connections inherit these. One that ends in a reset does not hold on to its port. */
	setsockopt(listener, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
		   sizeof(struct linger));
	setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	snprintf(text, sizeof(text),
		 "current-context: x\ncontexts: [{name: x, context: {cluster: c}}]\n"
		 "clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]\n",
		 ntohs(address.sin_port));
	return scratch_write("loopback", text);
}

struct exchange {
	struct uf_client *client;
	const struct uf_request *request;
	int connection;
	bool ended;
};

static void pass_event(void *context, const cJSON *event)
{
	const struct exchange *exchange = context;

	exchange->request->on_event(exchange->request->context, event);
}

static void pass_reply(void *context, const struct uf_reply *reply)
{
	struct exchange *exchange = context;

	exchange->ended = true;
	exchange->request->on_reply(exchange->request->context, reply);
}

static void await_request(struct exchange *exchange)
{
	char request[1024];

	while (!exchange->ended && read(exchange->connection, request, sizeof(request)) <= 0) {
		uf_client_poll(exchange->client, -1, 0);
		if (exchange->connection < 0)
			exchange->connection = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
	}
}

static void feed(struct exchange *exchange, const char *bytes, size_t size, size_t piece)
{
	for (size_t at = 0; at < size && !exchange->ended;) {
		ssize_t sent =
			write(exchange->connection, bytes + at, MIN(size - at, piece ?: size));

		at += MAX(sent, 0);
		uf_client_poll(exchange->client, -1, 0);
	}
}

bool loopback_call(struct uf_client *client, const struct uf_request *request,
		   struct loopback_answer answer)
{
	struct exchange exchange = { client, request, .connection = -1 };
	struct uf_request passed = *request;
	char head[128];

	passed.on_event = request->on_event ? pass_event : NULL;
	passed.on_reply = pass_reply;
	passed.context = &exchange;
	if (!uf_client_send(client, &passed))
		return false;
	await_request(&exchange);
	snprintf(head, sizeof(head),
		 "HTTP/1.1 %d \r\nConnection: close\r\nContent-Length: %zu\r\n\r\n", answer.status,
		 answer.size);
	feed(&exchange, head, strlen(head), 0);
	feed(&exchange, answer.body, answer.size, answer.piece);
	while (!exchange.ended)
		uf_client_poll(client, -1, UF_REQUEST_TIMEOUT_MS);
	/* A client that gave up early may have left a connection that was never accepted. */
	do
		close(exchange.connection);
	while ((exchange.connection = accept(listener, NULL, NULL)) >= 0);
	return true;
}
