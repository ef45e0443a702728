/* Between libmicrohttpd and a handler: turns a connection's request into its reply. */
#pragma once

#include "k8s-sync/http/crowd.h"
#include "k8s-sync/http/message.h"

enum uf_http_outcome { UF_HTTP_DROPPED, UF_HTTP_ANSWERED, UF_HTTP_PUT_OFF };

/* A connection that is dropped is to be closed. 'crowd' must outlive it. */
enum uf_http_outcome uf_http_answer(struct uf_crowd *crowd, struct MHD_Connection *connection,
				    const char *method, const char *path, uf_http_handler *handler,
				    void *context);
