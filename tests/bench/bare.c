/* The baseline of the benchmarks: "bare URL CA-FILE TOKEN" sends requests over 16 HTTP/2 streams,
 * and throws the replies away. It shares no code with the product, whose costs it must not have.
 *
 * Each line of input is a batch, which is an array of chains. A chain is an array of requests that
 * go one after another: {"method", "path", "headers", "body"}. Each line of output has the
 * monotonic times, in seconds, at which a batch began and ended. The first refusal ends the
 * program. */
#include <cJSON.h>
#include <curl/curl.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { STREAMS = 16, TIMEOUT_S = 60 };

struct stream {
	CURL *easy;
	struct curl_slist *headers;
	const cJSON *request;
};

struct client {
	const char *server;
	CURLM *multi;
	/* Bytes have just come. libcurl 7.88 may hold more, and yet wait on the socket. */
	bool flowing;
	struct stream streams[STREAMS];
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static const char *text_of(const cJSON *request, const char *name)
{
	return cJSON_GetStringValue(cJSON_GetObjectItem(request, name));
}

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
	struct client *client = context;

	(void)bytes;
	client->flowing = true;
	return size * count;
}

static void open_stream(struct client *client, struct stream *stream, const char *ca_file,
			const char *token)
{
	CURL *easy = curl_easy_init();

	if (!easy)
		errx(1, "out of memory");
	curl_easy_setopt(easy, CURLOPT_PRIVATE, stream);
	curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file);
	curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
	curl_easy_setopt(easy, CURLOPT_XOAUTH2_BEARER, token);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "bare");
	curl_easy_setopt(easy, CURLOPT_PIPEWAIT, 1L);
	curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, client);
	stream->easy = easy;
}

static void start(struct client *client, struct stream *stream, const cJSON *request)
{
	const cJSON *header;
	char url[1024];

	stream->request = request;
	stream->headers = NULL;
	cJSON_ArrayForEach (header, cJSON_GetObjectItem(request, "headers"))
		stream->headers = curl_slist_append(stream->headers, header->valuestring);
	snprintf(url, sizeof(url), "%s%s", client->server, text_of(request, "path"));
	curl_easy_setopt(stream->easy, CURLOPT_URL, url);
	curl_easy_setopt(stream->easy, CURLOPT_CUSTOMREQUEST, text_of(request, "method"));
	curl_easy_setopt(stream->easy, CURLOPT_HTTPHEADER, stream->headers);
	curl_easy_setopt(stream->easy, CURLOPT_POSTFIELDS, text_of(request, "body"));
	curl_multi_add_handle(client->multi, stream->easy);
}

static struct stream *finish(struct client *client, const CURLMsg *message)
{
	struct stream *stream;
	long status, version;

	curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &stream);
	curl_easy_getinfo(stream->easy, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(stream->easy, CURLINFO_HTTP_VERSION, &version);
	if (message->data.result != CURLE_OK)
		errx(1, "%s: %s", client->server, curl_easy_strerror(message->data.result));
	if (version != CURL_HTTP_VERSION_2_0)
		errx(1, "%s does not speak HTTP/2", client->server);
	if (status >= 300)
		errx(1, "%s %s: status %ld", text_of(stream->request, "method"),
		     text_of(stream->request, "path"), status);
	curl_multi_remove_handle(client->multi, stream->easy);
	curl_slist_free_all(stream->headers);
	return stream;
}

static void send_batch(struct client *client, const cJSON *batch)
{
	const cJSON *chain = batch->child;
	int busy = 0, unused;

	for (; chain && busy < STREAMS; chain = chain->next)
		start(client, &client->streams[busy++], chain->child);
	while (busy) {
		const CURLMsg *message;

		if (!client->flowing)
			curl_multi_poll(client->multi, NULL, 0, 1000, NULL);
		client->flowing = false;
		curl_multi_perform(client->multi, &unused);
		while ((message = curl_multi_info_read(client->multi, &unused))) {
			struct stream *stream = finish(client, message);

			if (stream->request->next) {
				start(client, stream, stream->request->next);
			} else if (chain) {
				start(client, stream, chain->child);
				chain = chain->next;
			} else {
				busy--;
			}
		}
	}
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: bare URL CA-FILE TOKEN");

	struct client client = { .server = argv[1], .multi = curl_multi_init() };
	char *line = NULL;
	size_t size = 0;

	for (int i = 0; i < STREAMS; i++)
		open_stream(&client, &client.streams[i], argv[2], argv[3]);
	while (getline(&line, &size, stdin) > 0) {
		cJSON *batch = cJSON_Parse(line);
		double began = now();

		if (!batch)
			errx(2, "a batch is not JSON");
		send_batch(&client, batch);
		printf("%.6f %.6f\n", began, now());
		fflush(stdout);
		cJSON_Delete(batch);
	}
	for (int i = 0; i < STREAMS; i++)
		curl_easy_cleanup(client.streams[i].easy);
	curl_multi_cleanup(client.multi);
	free(line);
	return 0;
}
