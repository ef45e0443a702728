/* A POST for each event. Any part of the URL may be a secret, and a receiver's answer may repeat
 * it, so errors quote neither. */

#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/client/transfer.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/channel.h"

/* The message as code, in which a chat finds no mention, link or markup. */
static char *chat_text(struct uf_arena *arena, const struct uf_event *event)
{
	char safe[UF_MESSAGE_LIMIT * sizeof("&amp;")], *end = safe;

	for (const char *c = event->message; *c; c++) {
		if (*c == '&' || *c == '<' || *c == '>')
			end = stpcpy(end, *c == '&' ? "&amp;" : *c == '<' ? "&lt;" : "&gt;");
		else if (*c == '`')
			*end++ = '\'';
		else
			*end++ = *c;
	}
	*end = '\0';
	return uf_sprintf(arena, "%s %s: `%s`", uf_severity_name(event->severity),
			  uf_or(event->kind, "-"), safe);
}

static char *body_of(struct uf_arena *arena, const struct uf_event *event)
{
	cJSON *json = uf_encode(&uf_event_schema, event, UF_ENCODE_PLAIN);

	arena->failed |= !uf_json_add(json, "text", cJSON_CreateString(chat_text(arena, event)));
	return uf_json_line(arena, json);
}

/* The files are read each time, so they can be rotated. */
static int load_access(struct uf_attempt *attempt, struct uf_access *access, struct uf_error *err)
{
	const struct uf_destination *to = attempt->to;
	int rc;

	*access = (struct uf_access){ .url = to->url, .proxy_from_environment = true };
	if (to->token_file &&
	    ((rc = uf_secret_read(&attempt->arena, to->token_file, &access->identity.token, err)) ||
	     (rc = uf_identity_check(&access->identity, err))))
		return uf_wrap(err, rc, "tokenFile");
	if (to->ca_file &&
	    ((rc = uf_secret_read(&attempt->arena, to->ca_file, &access->authority, err)) ||
	     (rc = uf_authority_check(access->authority, err))))
		return uf_wrap(err, rc, "caFile");
	return 0;
}

static size_t discard(char *bytes UF_UNUSED, size_t size UF_UNUSED, size_t length,
		      void *context UF_UNUSED)
{
	return length;
}

static int judge(struct uf_attempt *attempt, struct uf_transfer *transfer, CURLcode code,
		 struct uf_error *err)
{
	struct uf_reply reply = { 0 };

	uf_transfer_reply(transfer, code, &reply);
	attempt->retry_after_ms = reply.retry_after_ms;
	if (uf_reply_ok(&reply))
		return 0;
	if (!reply.status)
		return uf_fail(err, -EIO, "%s", reply.problem.text);
	return uf_fail(err, uf_status_refuses_event(reply.status) ? -EBADMSG : -EIO,
		       "the server answered with status %ld%s", reply.status,
		       reply.status / 100 == 3 ? ", and no redirect is followed" : "");
}

static int run(struct uf_attempt *attempt, CURLM *multi, struct uf_transfer *transfer,
	       struct uf_error *err)
{
	struct curl_waitfd wake = { .fd = attempt->wake_fd, .events = CURL_WAIT_POLLIN };
	int count, left_ms;

	while (curl_multi_perform(multi, &count) == CURLM_OK) {
		const CURLMsg *message = curl_multi_info_read(multi, &count);

		if (message)
			return judge(attempt, transfer, message->data.result, err);
		if (!(left_ms = uf_attempt_time_left(attempt)))
			return uf_fail(err, -ETIMEDOUT, "the server did not answer in time");
		curl_multi_poll(multi, &wake, 1, left_ms, NULL);
	}
	return uf_no_memory(err);
}

static void disconnect(void *multi)
{
	curl_multi_cleanup(multi);
}

static int post(struct uf_attempt *attempt, struct uf_transfer *transfer, struct uf_error *err)
{
	CURLM *multi = *attempt->connection ?: curl_multi_init();
	int rc;

	curl_easy_setopt(transfer->easy, CURLOPT_WRITEFUNCTION, discard);
	if (!multi)
		return uf_fail(err, -ENOMEM, "out of memory or file descriptors");
	if (curl_multi_add_handle(multi, transfer->easy)) {
		rc = uf_no_memory(err);
	} else {
		rc = run(attempt, multi, transfer, err);
		curl_multi_remove_handle(multi, transfer->easy);
	}
	/* libcurl would go on using an HTTP/2 connection that is dead. */
	*attempt->connection = rc < 0 ? NULL : multi;
	if (rc < 0)
		disconnect(multi);
	return rc;
}

static int send_post(struct uf_attempt *attempt, struct uf_error *err)
{
	struct uf_arena *arena = &attempt->arena;
	const char *user_agent = uf_sprintf(arena, "%s/" PACKAGE_VERSION, attempt->to->program);
	struct uf_request request = { "POST", "", .body = body_of(arena, attempt->event) };
	struct uf_transfer transfer = { 0 };
	struct uf_access access;
	int rc;

	if (arena->failed)
		return uf_no_memory(err);
	if ((rc = uf_transfers_prepare(err)) || (rc = load_access(attempt, &access, err)))
		return rc;
	rc = uf_transfer_open(&transfer, &request, user_agent, &access, &access.identity, err)
		     ?: post(attempt, &transfer, err);
	uf_transfer_close(&transfer);
	return rc;
}

const struct uf_channel uf_webhook_channel = { .name = "webhook",
					       .send = send_post,
					       .disconnect = disconnect };
