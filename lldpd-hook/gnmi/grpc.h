/* One gRPC call, as a libcurl transfer on a connection of its own. */
#pragma once

#include <curl/curl.h>

#include "lldpd-hook/gnmi/request.h"
#include "lldpd-hook/gnmi/target.h"

struct uf_rpc {
	/* The owner sets these, and zeroes the rest. 'receive' runs inside libcurl. */
	const struct uf_target *target;
	void (*receive)(void *context, const char *bytes, size_t size);
	void *context;

	CURL *easy; /* For the owner to run. Its private pointer is 'context'. */
	struct curl_slist *headers;
	char detail[CURL_ERROR_SIZE];
	int status;	   /* gRPC's, or -1 until it comes. */
	char message[200]; /* What came with it. */
};

/* Copies 'request'. Returns false if memory ran out. Either way the call is to be closed. */
bool uf_rpc_open(struct uf_rpc *rpc, struct uf_gnmi_request request);

/* Makes it ready to be opened again. */
void uf_rpc_close(struct uf_rpc *rpc);

/* Says what is wrong if the call, which ended with 'code', has not told us all. Returns whether the
 * switch declined this request, and might not decline another. */
bool uf_rpc_explain(const struct uf_rpc *rpc, CURLcode code, struct uf_fault *fault);

/* Whether the switch ended the call for asking more than the user may read, or than it can send. */
bool uf_rpc_is_too_much(const struct uf_rpc *rpc);
