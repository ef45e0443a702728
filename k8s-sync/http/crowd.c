#include "k8s-sync/http/crowd.h"

#include <unistd.h>

#include "common/base/timing.h"

void uf_http_cut_off(struct uf_http_client *client)
{
	/* Else the kernel would go on holding what the client does not read. */
	if (client->reading)
		setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
			   sizeof(struct linger));
	if (client->connection) /* The library sees the socket end, and closes it. */
		shutdown(client->fd, SHUT_RDWR);
	else
		close(client->fd);
	*client = (struct uf_http_client){ 0 };
}

struct uf_http_client *uf_crowd_admit(struct uf_crowd *crowd, int fd, int64_t now_ms)
{
	struct uf_http_client *place = crowd->clients;

	for (size_t i = 1; i < UF_HTTP_MOST_CLIENTS; i++)
		if (place->reading ||
		    (!crowd->clients[i].reading && crowd->clients[i].number < place->number))
			place = &crowd->clients[i];
	if (place->number)
		uf_http_cut_off(place);
	*place = (struct uf_http_client){ ++crowd->arrivals, fd, .moved_ms = now_ms };
	return place;
}

struct uf_http_client *uf_crowd_find(struct uf_crowd *crowd,
				     const struct MHD_Connection *connection)
{
	UF_CROWD_EACH (client, crowd)
		if (client->connection == connection)
			return client;
	return NULL;
}

static bool is_weaker(const struct uf_http_client *a, const struct uf_http_client *b,
		      int64_t now_ms)
{
	if (now_ms - MIN(a->moved_ms, b->moved_ms) > UF_HTTP_STALLED_MS)
		return a->moved_ms < b->moved_ms;
	return a->taken < b->taken;
}

/* Returns the reader that must go for the sake of 'newcomer', or NULL. */
static struct uf_http_client *find_surplus(struct uf_crowd *crowd,
					   const struct uf_http_client *newcomer, int64_t now_ms)
{
	struct uf_http_client *weakest = NULL;
	size_t readers = 0, held = 0;

	UF_CROWD_EACH (client, crowd) {
		readers += client->reading;
		held += client->held;
	}
	UF_CROWD_EACH (client, crowd) {
		bool in_the_way = (client->reading && readers > UF_HTTP_MOST_READERS) ||
				  (client->held && held > UF_HTTP_MOST_HELD);

		if (in_the_way && client != newcomer &&
		    (!weakest || is_weaker(client, weakest, now_ms)))
			weakest = client;
	}
	return weakest;
}

void uf_crowd_seat(struct uf_crowd *crowd, struct uf_http_client *client, size_t held,
		   int64_t now_ms)
{
	client->reading = true;
	client->held = held;
	client->moved_ms = now_ms;
	for (struct uf_http_client *surplus; (surplus = find_surplus(crowd, client, now_ms));)
		uf_http_cut_off(surplus);
}

/* The library's own timeout would start anew at each byte of a request. */
int64_t uf_crowd_thin(struct uf_crowd *crowd, int64_t patience_ms, int64_t now_ms)
{
	int64_t due_ms = UF_NEVER;

	UF_CROWD_EACH (client, crowd) {
		if (now_ms >= client->moved_ms + patience_ms)
			uf_http_cut_off(client);
		else
			due_ms = MIN(due_ms, client->moved_ms + patience_ms);
	}
	return due_ms;
}
