#include "lldpd-hook/gnmi/grpc.h"

#include <bsd/stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* Each switch costs these for as long as it is subscribed to. */
enum { DOWNLOAD_BUFFER = 2048, SMALLEST_UPLOAD_BUFFER = 16384 };

static size_t on_body(char *bytes, size_t size UF_UNUSED, size_t length, void *context)
{
	const struct uf_rpc *rpc = context;
	long status = 0;

	curl_easy_getinfo(rpc->easy, CURLINFO_RESPONSE_CODE, &status);
	if (status != 200)
		return 0;
	rpc->receive(rpc->context, bytes, length);
	return length;
}

/* A switch may quote what it was sent. */
static void keep_message(struct uf_rpc *rpc, const char *escaped)
{
	const char *password = rpc->target->password;
	char *text = curl_easy_unescape(rpc->easy, escaped, 0, NULL);

	if (text && !(password && (strstr(text, password) || strstr(escaped, password))))
		uf_text_clean_into(rpc->message, sizeof(rpc->message), text, SIZE_MAX);
	curl_free(text);
}

/* Trailers come here too. */
static size_t on_header(char *bytes, size_t size UF_UNUSED, size_t length, void *context)
{
	struct uf_rpc *rpc = context;
	char *line = strndup(bytes, length);
	const char *status = line ? uf_after(uf_trim(line), "grpc-status: ") : NULL;
	const char *message = uf_after(line, "grpc-message: "), *invalid;

	if (status) {
		rpc->status = strtonum(status, 0, 99, &invalid);
		rpc->status = invalid ? -1 : rpc->status;
	}
	if (message)
		keep_message(rpc, message);
	free(line);
	return length;
}

static bool make_headers(struct uf_rpc *rpc, struct uf_arena *arena)
{
	const char *const headers[][2] = {
		{ "content-type", "application/grpc" },
		{ "te", "trailers" },
		{ "user-agent", PACKAGE_TARNAME "/" PACKAGE_VERSION },
		{ "username", rpc->target->username },
		{ "password", rpc->target->password },
	};

	for (size_t i = 0; i < UF_COUNT(headers); i++) {
		if (!headers[i][1])
			continue;

		const char *line = uf_sprintf(arena, "%s: %s", headers[i][0], headers[i][1]);
		struct curl_slist *longer = line ? curl_slist_append(rpc->headers, line) : NULL;

		if (!longer)
			return false;
		rpc->headers = longer;
	}
	return true;
}

/* Skips the option once one has failed, so that a run of them is checked once. */
#define SET(option, value) (ok = ok && !curl_easy_setopt(rpc->easy, CURLOPT_##option, value))
#define PEM(text) (&(struct curl_blob){ (void *)(text), strlen(text), CURL_BLOB_NOCOPY })

/* No connection is used twice: libcurl fails to without TLS, and SONiC ends a subscription when
 * another comes on its connection. libcurl follows no redirect unless it is told to. */
static bool set_connection(struct uf_rpc *rpc)
{
	bool ok = true;

	SET(NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	SET(QUICK_EXIT, 1L); /* Or hanging up would wait for a DNS lookup. */
#endif
	SET(PROXY, ""); /* Not the environment's. */
	SET(FRESH_CONNECT, 1L);
	SET(FORBID_REUSE, 1L);
	SET(BUFFERSIZE, (long)DOWNLOAD_BUFFER);
	SET(UPLOAD_BUFFERSIZE, (long)SMALLEST_UPLOAD_BUFFER);
	SET(HTTP_VERSION, rpc->target->tls == UF_TLS_NONE
				  ? (long)CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE
				  : (long)CURL_HTTP_VERSION_2TLS);
	return ok;
}

static bool set_tls(struct uf_rpc *rpc)
{
	const struct uf_target *target = rpc->target;
	bool verify = target->tls == UF_TLS_VERIFY, ok = true;

	SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	SET(SSL_SESSIONID_CACHE, 0L);
	SET(SSL_VERIFYPEER, verify ? 1L : 0L);
	SET(SSL_VERIFYHOST, verify ? 2L : 0L);
	/* With a bundle alone, libcurl keeps one copy of the system's authorities for all calls. */
	SET(CAPATH, NULL);
	if (target->authority || !verify)
		SET(CAINFO, NULL);
	if (target->authority && verify)
		SET(CAINFO_BLOB, PEM(target->authority));
	if (target->key) {
		SET(SSLCERT_BLOB, PEM(target->certificate));
		SET(SSLKEY_BLOB, PEM(target->key));
	}
	return ok;
}

bool uf_rpc_open(struct uf_rpc *rpc, struct uf_gnmi_request request)
{
	struct uf_arena arena = { 0 };
	const char *url = uf_sprintf(&arena, "%s://%s/gnmi.gNMI/%s",
				     rpc->target->tls == UF_TLS_NONE ? "http" : "https",
				     rpc->target->address, uf_or(request.method, ""));
	bool ok = request.body && url && make_headers(rpc, &arena) &&
		  (rpc->easy = curl_easy_init()) && set_connection(rpc) && set_tls(rpc);

	rpc->status = -1;
	SET(URL, url);
	SET(HTTPHEADER, rpc->headers);
	/* This ends our side of the stream. Were it left open, libcurl would miss the other's end.
	 */
	SET(POSTFIELDSIZE, (long)request.size);
	SET(COPYPOSTFIELDS, request.body);
	SET(WRITEFUNCTION, on_body);
	SET(WRITEDATA, rpc);
	SET(HEADERFUNCTION, on_header);
	SET(HEADERDATA, rpc);
	SET(ERRORBUFFER, rpc->detail);
	SET(PRIVATE, rpc->context);
	uf_arena_free(&arena);
	return ok;
}

void uf_rpc_close(struct uf_rpc *rpc)
{
	curl_easy_cleanup(rpc->easy);
	curl_slist_free_all(rpc->headers);
	*rpc = (struct uf_rpc){ rpc->target, rpc->receive, .context = rpc->context };
}
