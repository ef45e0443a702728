#include "k8s-sync/client/transfer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"

enum { KEEPALIVE_IDLE_S = 30, KEEPALIVE_INTERVAL_S = 10, LONGEST_RETRY_AFTER_S = 60 };
/* When a reply fills its buffer, libcurl 7.88 pauses the HTTP/2 connection, and can then overlook
 * what it has already read. So a page of a list gets room for all of it. */
enum { LIST_BUFFER_SIZE = 2 << 20 };

/* libcurl is never cleaned up: the host may use it too, and a DNS lookup may outlive a client. */
int uf_transfers_prepare(struct uf_error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool started;

	pthread_mutex_lock(&lock);

	bool ready = started = started || !curl_global_init(CURL_GLOBAL_DEFAULT);

	pthread_mutex_unlock(&lock);
	return ready ? 0 : uf_fail(err, -EIO, "libcurl cannot be initialized");
}

static long status_of(const struct uf_transfer *t)
{
	long status = 0;

	curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

bool uf_transfer_is_stream(const struct uf_transfer *t)
{
	return t->wants_stream && t->easy && status_of(t) == 200;
}

static size_t receive(char *bytes, size_t size UF_UNUSED, size_t length, void *context)
{
	struct uf_transfer *t = context;
	const char *newline = memrchr(bytes, '\n', length);
	size_t line_length =
		newline ? (size_t)(bytes + length - newline - 1) : t->line_length + length;

	if (line_length > UF_EVENT_SIZE_LIMIT && uf_transfer_is_stream(t))
		t->refusal = "an event is larger than the limit of 8 MiB";
	else if (t->body.length + length > UF_REPLY_SIZE_LIMIT)
		t->refusal = "the reply is larger than the limit of 64 MiB";
	else if (uf_buffer_add(&t->body, bytes, length) < 0)
		t->refusal = "out of memory";
	else
		t->line_length = line_length;
	t->received = true;
	return t->refusal ? 0 : length;
}

/* Skips the option once one has failed, so that a run of them is checked once. */
#define SET(option, value) (code = code ? code : curl_easy_setopt(t->easy, CURLOPT_##option, value))

static CURLcode set_connection(struct uf_transfer *t, const struct uf_access *access)
{
	CURLcode code = CURLE_OK;

	SET(NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* Otherwise ending a transfer waits for its DNS lookup, however long that hangs. */
	SET(QUICK_EXIT, 1L);
#endif
	SET(PIPEWAIT, (long)access->encrypted);
	SET(CONNECTTIMEOUT_MS, (long)UF_REQUEST_TIMEOUT_MS);
	SET(TCP_KEEPALIVE, 1L);
	SET(TCP_KEEPIDLE, (long)KEEPALIVE_IDLE_S);
	SET(TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL_S);
	/* The empty strings keep libcurl from reading the environment. */
	if (!access->proxy_from_environment) {
		SET(PROXY, uf_or(access->proxy, ""));
		SET(NOPROXY, "");
	}
	SET(CONNECT_TO, t->connect_to);
	return code;
}

static struct curl_blob blob_of(const char *pem)
{
	return (struct curl_blob){ (void *)pem, pem ? strlen(pem) : 0, CURL_BLOB_COPY };
}

/* libcurl reuses a connection only for the same certificates, so new ones get a new connection. */
static CURLcode set_tls(struct uf_transfer *t, const struct uf_access *access,
			const struct uf_identity *identity)
{
	struct curl_blob authority = blob_of(access->authority);
	struct curl_blob certificate = blob_of(identity->certificate), key = blob_of(identity->key);
	CURLcode code = CURLE_OK;

	SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	SET(SSL_VERIFYPEER, access->insecure ? 0L : 1L);
	SET(SSL_VERIFYHOST, access->insecure ? 0L : 2L);
	if (access->authority || access->insecure) {
		/* The system's authorities would be trusted beside the cluster's. */
		SET(CAINFO, NULL);
		SET(CAPATH, NULL);
	}
	if (access->authority)
		SET(CAINFO_BLOB, &authority);
	if (identity->key) {
		SET(SSLCERT_BLOB, &certificate);
		SET(SSLKEY_BLOB, &key);
	}
	return code;
}

static CURLcode set_request(struct uf_transfer *t, const struct uf_request *request,
			    const char *url)
{
	CURLcode code = CURLE_OK;

	SET(URL, url);
	SET(PATH_AS_IS, 1L);
	SET(CUSTOMREQUEST, request->method);
	if (request->body)
		SET(POSTFIELDS, request->body);
	else if (!request->on_event)
		SET(BUFFERSIZE, (long)LIST_BUFFER_SIZE);
	SET(HTTPHEADER, t->headers);
	SET(WRITEFUNCTION, receive);
	SET(WRITEDATA, t);
	SET(ERRORBUFFER, t->detail);
	return code;
}

static bool append(struct curl_slist **list, const char *text)
{
	struct curl_slist *longer = text ? curl_slist_append(*list, text) : NULL;

	if (longer)
		*list = longer;
	return longer;
}

static bool make_headers(struct uf_transfer *t, struct uf_arena *arena,
			 const struct uf_request *request, const char *user_agent,
			 const char *token)
{
	const char *const headers[][2] = {
		{ "User-Agent:", user_agent },
		{ "Accept:", uf_or(request->accept, "application/json") },
		{ "Content-Type:",
		  request->body ? uf_or(request->content_type, "application/json") : NULL },
		{ "Authorization: Bearer", token },
	};

	for (size_t i = 0; i < UF_COUNT(headers); i++)
		if (headers[i][1] &&
		    !append(&t->headers, uf_sprintf(arena, "%s %s", headers[i][0], headers[i][1])))
			return false;
	return append(&t->headers, "Expect:");
}

int uf_transfer_open(struct uf_transfer *t, const struct uf_request *request,
		     const char *user_agent, const struct uf_access *access,
		     const struct uf_identity *identity, struct uf_error *err)
{
	struct uf_arena arena = { 0 };
	const char *url = uf_sprintf(&arena, "%s%s", access->url, request->path);
	bool made = url && make_headers(t, &arena, request, user_agent, identity->token) &&
		    (!access->connect_to || append(&t->connect_to, access->connect_to));
	CURLcode code = CURLE_OUT_OF_MEMORY;

	UF_EACH (header, access->headers)
		made = made && append(&t->headers, *header);
	t->wants_stream = request->on_event;
	t->proxied = access->proxy;
	t->proxy_from_environment = access->proxy_from_environment;
	t->easy = made ? curl_easy_init() : NULL;
	if (t->easy && !(code = set_connection(t, access)) &&
	    !(code = set_tls(t, access, identity)))
		code = set_request(t, request, url);
	uf_arena_free(&arena);
	if (code == CURLE_OUT_OF_MEMORY)
		return uf_no_memory(err);
	return code ? uf_fail(err, -EIO, "libcurl: %s", curl_easy_strerror(code)) : 0;
}

void uf_transfer_close(struct uf_transfer *t)
{
	curl_easy_cleanup(t->easy);
	curl_slist_free_all(t->headers);
	curl_slist_free_all(t->connect_to);
	uf_buffer_free(&t->body);
	*t = (struct uf_transfer){ 0 };
}

bool uf_is_tls_failure(CURLcode code)
{
	return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CONNECT_ERROR ||
	       code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE;
}

static void explain_unreachable(struct uf_transfer *t, CURLcode code, struct uf_error *problem)
{
	bool has_variable = uf_or(getenv("HTTPS_PROXY"), uf_or(getenv("https_proxy"), NULL));
	const char *hint =
		has_variable && !t->proxied && !t->proxy_from_environment
			? " (HTTPS_PROXY is not used: a proxy goes in the kubeconfig's proxy-url)"
			: "";
	const char *whom = t->proxied ? "the proxy" : "the server";
	long number = 0;

	if (has_variable && t->proxy_from_environment)
		whom = "the server or its proxy";
	curl_easy_getinfo(t->easy, CURLINFO_OS_ERRNO, &number);
	errno = number ? (int)number : ETIMEDOUT;
	if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY)
		uf_error_set(problem, "cannot resolve the name of %s%s", whom, hint);
	else
		uf_error_set(problem, "cannot connect to %s: %m%s", whom, hint);
}

/* libcurl's own detail is used only where it holds no timing or stream number. */
static void explain_failure(struct uf_transfer *t, CURLcode code, struct uf_error *problem)
{
	long tunnel = 0;

	curl_easy_getinfo(t->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel);
	if (t->refusal)
		uf_error_set(problem, "%s", t->refusal);
	else if (tunnel >= 300)
		uf_error_set(problem, "the proxy answered with status %ld", tunnel);
	else if (code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
		 code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY)
		explain_unreachable(t, code, problem);
	else if (code == CURLE_PEER_FAILED_VERIFICATION)
		uf_error_set(problem, "the server's certificate is not trusted: %s", t->detail);
	else if (uf_is_tls_failure(code))
		uf_error_set(problem, "TLS failed: %s", uf_or(t->detail, curl_easy_strerror(code)));
	else
		uf_error_set(problem, "the connection failed: %s", curl_easy_strerror(code));
}

static void explain_status(struct uf_transfer *t, struct uf_reply *reply)
{
	const char *message =
		cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(reply->json, "message"));
	const char *text = t->body.bytes && !reply->json ? uf_trim(t->body.bytes) : "";

	if (reply->status == 401)
		uf_error_set(&reply->problem,
			     "Unauthorized: the server does not accept our credentials");
	else if (uf_or(message, NULL))
		uf_error_set(&reply->problem, "%s", message);
	else if (*text && *text != '<') /* A load balancer's page of HTML says nothing more. */
		uf_error_set(&reply->problem, "%.200s", text);
	else
		uf_error_set(&reply->problem, "the server answered with status %ld", reply->status);
}

bool uf_json_is_too_dense(const char *json)
{
	size_t values = 1;
	bool in_string = false;

	for (const char *at = json; *at && values <= UF_JSON_VALUE_LIMIT; at++) {
		if (*at == '"')
			in_string = !in_string;
		else if (in_string)
			at += *at == '\\' && at[1];
		else
			values += *at == ',' || *at == '[' || *at == '{';
	}
	return values > UF_JSON_VALUE_LIMIT;
}

void uf_transfer_reply(struct uf_transfer *t, CURLcode code, struct uf_reply *reply)
{
	curl_off_t retry_after_s = 0;

	/* The server hangs up on a client that it does not know, and may cut its own 401 short. */
	if (code && status_of(t) < 400) {
		explain_failure(t, code, &reply->problem);
		return;
	}

	const char *json = uf_transfer_is_stream(t) ? NULL : t->body.bytes;

	if (json && uf_json_is_too_dense(json)) {
		uf_error_set(&reply->problem,
			     "the reply has more than the limit of 500,000 values");
		return;
	}
	reply->status = status_of(t);
	/* cJSON would read on past a NUL, where the values were not counted. */
	if (json && strlen(json) == t->body.length)
		reply->json = cJSON_ParseWithOpts(json, NULL, true);
	curl_easy_getinfo(t->easy, CURLINFO_RETRY_AFTER, &retry_after_s);
	reply->retry_after_ms = MAX(MIN(retry_after_s, LONGEST_RETRY_AFTER_S), 0) * UF_SECOND;
	if (!uf_reply_ok(reply))
		explain_status(t, reply);
}
