/* One request and its answer, as a libcurl easy handle. */
#pragma once

#include <curl/curl.h>

#include "k8s-sync/client/access.h"
#include "k8s-sync/client/buffer.h"
#include "k8s-sync/client/client.h"

/* All zero is none. It must not move while it is open. */
struct uf_transfer {
	CURL *easy;
	struct curl_slist *headers, *connect_to;
	bool wants_stream, proxied, proxy_from_environment;
	bool received; /* Set whenever 'body' grows. */
	struct uf_buffer body;
	size_t line_length;  /* Of the unfinished line that ends 'body'. */
	const char *refusal; /* Why we broke it off. */
	char detail[CURL_ERROR_SIZE];
};

/* Call this before any function of libcurl. Any thread may, any number of times. */
int uf_transfers_prepare(struct uf_error *err);

/* Prepares 'easy'. The body of 'request' is lent until the transfer is closed, and the rest is
 * copied. Close it whatever the result. */
int uf_transfer_open(struct uf_transfer *transfer, const struct uf_request *request,
		     const char *user_agent, const struct uf_access *access,
		     const struct uf_identity *identity, struct uf_error *err);

/* 'easy' must not be in a multi handle. */
void uf_transfer_close(struct uf_transfer *transfer);

/* Whether 'body' holds lines of events. */
bool uf_transfer_is_stream(const struct uf_transfer *transfer);

/* Fills 'reply' once libcurl has ended the transfer with 'code'. */
void uf_transfer_reply(struct uf_transfer *transfer, CURLcode code, struct uf_reply *reply);

/* Whether 'json' has more than UF_JSON_VALUE_LIMIT values. cJSON would take forty times the size of
 * a text of tiny ones. */
bool uf_json_is_too_dense(const char *json);

/* Whether new certificates might cure 'code'. */
bool uf_is_tls_failure(CURLcode code);
