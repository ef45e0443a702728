/* A client that the integration tests steer: "caller [KUBECONFIG]".
 *
 * Each line of input is a request: {"id", "path", "method", "type", "body", "timeout", "events"}.
 * With "events" it is a watch, which is cancelled from inside its callback after that many. Each
 * line of output is {"id", "event"} or {"id", "status", "json", "problem", "retryAfter"}. At the
 * end of input the client is closed, whatever is under way. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/timing.h"
#include "k8s-sync/client/buffer.h"
#include "k8s-sync/client/client.h"

static struct job {
	struct uf_call *call;
	int events_left;
} jobs[10000];

static cJSON *answer_to(const struct job *job)
{
	cJSON *answer = cJSON_CreateObject();

	cJSON_AddNumberToObject(answer, "id", job - jobs);
	return answer;
}

static void print(cJSON *answer)
{
	char *text = cJSON_PrintUnformatted(answer);

	puts(text);
	free(text);
	cJSON_Delete(answer);
}

static void on_event(void *context, const cJSON *event)
{
	struct job *job = context;
	cJSON *answer = answer_to(job);

	cJSON_AddItemReferenceToObject(answer, "event", (cJSON *)event);
	print(answer);
	if (!--job->events_left)
		uf_call_cancel(job->call);
}

static void on_reply(void *context, const struct uf_reply *reply)
{
	cJSON *answer = answer_to(context);

	cJSON_AddNumberToObject(answer, "status", reply->status);
	cJSON_AddItemReferenceToObject(answer, "json", reply->json);
	cJSON_AddStringToObject(answer, "problem", reply->problem.text);
	cJSON_AddNumberToObject(answer, "retryAfter", reply->retry_after_ms);
	print(answer);
}

static const char *text_of(const cJSON *order, const char *name)
{
	return cJSON_GetStringValue(cJSON_GetObjectItem(order, name));
}

static int number_of(const cJSON *order, const char *name)
{
	const cJSON *item = cJSON_GetObjectItem(order, name);

	return item ? item->valueint : 0;
}

static void send_line(struct uf_client *client, const char *line)
{
	cJSON *order = cJSON_Parse(line);
	struct job *job = &jobs[number_of(order, "id") % UF_COUNT(jobs)];

	job->events_left = number_of(order, "events");
	job->call = uf_client_send(client, &(struct uf_request){
						   .method = text_of(order, "method"),
						   .path = text_of(order, "path"),
						   .content_type = text_of(order, "type"),
						   .body = text_of(order, "body"),
						   .timeout_ms = number_of(order, "timeout"),
						   .on_event = job->events_left ? on_event : NULL,
						   .on_reply = on_reply,
						   .context = job,
					   });
	cJSON_Delete(order);
}

static void serve(struct uf_client *client)
{
	struct uf_buffer input = { 0 };
	char bytes[4096], *newline;
	ssize_t n;

	fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
	while ((n = read(STDIN_FILENO, bytes, sizeof(bytes)))) {
		if (n > 0 && uf_buffer_add(&input, bytes, n) < 0)
			break;
		while (input.bytes && (newline = strchr(input.bytes, '\n'))) {
			*newline = '\0';
			send_line(client, input.bytes);
			uf_buffer_drop(&input, newline + 1 - input.bytes);
		}
		uf_client_poll(client, STDIN_FILENO, UF_NEVER);
		fflush(stdout);
	}
	uf_buffer_free(&input);
}

int main(int argc, char **argv)
{
	struct uf_client_options options = { .kubeconfig = argc > 1 ? argv[1] : NULL,
					     .program = "unifabric-test" };
	struct uf_client *client;
	struct uf_error err;
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	if (uf_client_open(&options, &client, &err) < 0) {
		fprintf(stderr, "%s\n", err.text);
		return 2;
	}
	serve(client);
	uf_client_close(client);
	return 0;
}
