#include "contrib/cli/daemons/api-client.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "common/base/text.h"
#include "k8s-sync/client/transfer.h"
#include "k8s-sync/client/url.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/http/loopback.h"

struct uf_api_call {
	struct uf_api_call *next;
	struct uf_transfer transfer;
	void (*on_reply)(void *context, const struct uf_reply *reply);
	void *context;
	bool foreign, ended;
	struct uf_reply reply;
};

static bool is_local(struct uf_access *access)
{
	const char *host = strstr(access->server, "://") + strlen("://");

	return uf_is_loopback_host(uf_strndup(&access->arena, host, strcspn(host, "/")) ?: "");
}

static int read_url(struct uf_access *access, const char *url, const char *server_name,
		    struct uf_error *err)
{
	int rc = uf_after(url, "http://") || uf_after(url, "https://")
			 ? uf_access_set_server(access, url, server_name, err)
			 : -EINVAL;

	if (rc >= 0 || rc == -ENOMEM)
		return rc;
	return uf_fail(err, rc, "%snot a URL such as http://127.0.0.1:5026 or https://HOST:5026",
		       server_name ? "the server name is no host name, or this is " : "");
}

int uf_api_url_check(const char *url, struct uf_error *err)
{
	struct uf_access access = { 0 };
	int rc = read_url(&access, url, NULL, err) ?: is_local(&access);

	uf_arena_free(&access.arena);
	return rc;
}

/* Whoever writes a status must not be able to aim us at any server, nor to fetch the token with a
 * public certificate for a name of their own. */
static int check_published(struct uf_access *access, const struct uf_api_keys *keys,
			   struct uf_error *err)
{
	if (!access->encrypted && !is_local(access))
		return uf_fail(err, -EPERM,
			       "another machine is asked only over https: set metrics.secretName "
			       "or infiniband.metrics.secretName there, as docs/metrics.md says");
	if (access->encrypted && keys->token && !keys->authority && !keys->server_name)
		return uf_fail(
			err, -EPERM,
			"the token is not sent, since nothing says whose certificate to "
			"expect: give the Secret a ca.crt or serverName, or use --ca-file or "
			"--server-name");
	return 0;
}

static int prepare(struct uf_api_call *call, struct uf_access *access,
		   const struct uf_api_request *request, struct uf_error *err)
{
	const struct uf_api_keys *keys = &request->keys;
	int rc = read_url(access, request->url, keys->server_name, err);

	if (!rc && request->published)
		rc = check_published(access, keys, err);
	if (rc < 0)
		return rc;

	struct uf_identity identity = { .token = access->encrypted ? keys->token : NULL };
	struct uf_request get = {
		.method = "GET", .path = uf_sprintf(&access->arena, "/api/v1/%s", request->route)
	};

	access->authority = keys->authority;
	if (!get.path)
		return uf_no_memory(err);
	rc = uf_transfer_open(&call->transfer, &get, "unifabric/" PACKAGE_VERSION, access,
			      &identity, err);
	if (!rc)
		curl_easy_setopt(
			call->transfer.easy, CURLOPT_TIMEOUT_MS,
			(long)(request->foreign ? UF_FOREIGN_TIMEOUT_MS : UF_API_TIMEOUT_MS));
	return rc;
}

int uf_api_client_get(struct uf_api_client *client, const struct uf_api_request *request)
{
	if (!client->multi && !uf_transfers_prepare(&(struct uf_error){ 0 }))
		client->multi = curl_multi_init();

	struct uf_api_call *call = client->multi ? calloc(1, sizeof(*call)) : NULL;
	struct uf_access access = { 0 };

	if (!call)
		return -ENOMEM;
	call->on_reply = request->on_reply;
	call->context = request->context;
	call->foreign = request->foreign;

	int rc = prepare(call, &access, request, &call->reply.problem);

	if (!rc && curl_multi_add_handle(client->multi, call->transfer.easy))
		rc = uf_no_memory(&call->reply.problem);
	call->ended = rc < 0;
	uf_arena_free(&access.arena);
	LL_APPEND(client->calls, call);
	return 0;
}

/* Where the words about an API server, with its proxy and its kubeconfig, would mislead. */
static void explain_silence(struct uf_api_call *call, CURLcode code)
{
	struct uf_error *problem = &call->reply.problem;
	long number = 0;

	curl_easy_getinfo(call->transfer.easy, CURLINFO_OS_ERRNO, &number);
	if (code == CURLE_OPERATION_TIMEDOUT)
		uf_error_set(problem, "it gave no whole answer within %d s",
			     UF_API_TIMEOUT_MS / 1000);
	else if (code == CURLE_COULDNT_RESOLVE_HOST)
		uf_error_set(problem,
			     "its name cannot be resolved: metrics.url can give an address");
	else if (code == CURLE_COULDNT_CONNECT)
		uf_error_set(problem, "cannot connect: %s", strerror((int)number ?: ECONNREFUSED));
	else if (code == CURLE_PEER_FAILED_VERIFICATION)
		uf_error_set(problem,
			     "its certificate is not trusted, so nothing was sent (%s): check the "
			     "Secret's ca.crt and serverName, or --ca-file and --server-name",
			     call->transfer.detail);
}

static void end_call(struct uf_api_call *call, CURLcode code)
{
	struct uf_reply *reply = &call->reply;

	call->ended = true;
	uf_transfer_reply(&call->transfer, code, reply);
	if (call->foreign)
		return;

	const char *refusal = uf_json_string(reply->json, "error");

	if (!reply->status) {
		explain_silence(call, code);
	} else if (!uf_reply_ok(reply)) {
		uf_error_set(&reply->problem, "it answered %ld: %.300s", reply->status,
			     uf_or(refusal, reply->problem.text));
	} else if (!cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(reply->json, "items"))) {
		reply->status = 0;
		uf_error_set(&reply->problem, "its answer is not that of a Unifabric daemon");
	}
}

static void drop(struct uf_api_client *client, struct uf_api_call *call)
{
	LL_DELETE(client->calls, call);
	if (call->transfer.easy)
		curl_multi_remove_handle(client->multi, call->transfer.easy);
	uf_transfer_close(&call->transfer);
	cJSON_Delete(call->reply.json);
	free(call);
}

void uf_api_client_cancel(struct uf_api_client *client, const void *context)
{
	for (struct uf_api_call *call = client->calls, *next; call; call = next) {
		next = call->next;
		if (call->context == context)
			drop(client, call);
	}
}

/* Returns whether any callback ran. */
static bool step(struct uf_api_client *client)
{
	struct uf_api_call *call, *next;
	const CURLMsg *message;
	bool any = false;
	int count;

	curl_multi_perform(client->multi, &count);
	while ((message = curl_multi_info_read(client->multi, &count)))
		LL_FOREACH (client->calls, call)
			if (call->transfer.easy == message->easy_handle)
				end_call(call, message->data.result);
	for (call = client->calls; call; call = next) {
		next = call->next;
		if (!call->ended)
			continue;
		call->on_reply(call->context, &call->reply);
		drop(client, call);
		any = true;
	}
	return any;
}

void uf_api_client_poll(struct uf_api_client *client, int wake_fd, int64_t timeout_ms)
{
	struct curl_waitfd wake = { .fd = wake_fd, .events = CURL_WAIT_POLLIN };

	if (!client->multi || step(client))
		return;
	curl_multi_poll(client->multi, &wake, wake_fd >= 0, (int)MIN(timeout_ms, INT_MAX), NULL);
	step(client);
}

void uf_api_client_close(struct uf_api_client *client)
{
	while (client->calls)
		drop(client, client->calls);
	if (client->multi)
		curl_multi_cleanup(client->multi);
	client->multi = NULL;
}
