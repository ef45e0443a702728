/* Between libmicrohttpd and a handler: turns a connection's request into its reply. */
#pragma once

#include "k8s-sync/http/crowd.h"
#include "k8s-sync/http/message.h"

/* Returns false if the connection is to be closed unanswered. 'crowd' must outlive it. */
bool uf_http_answer(struct uf_crowd *crowd, struct MHD_Connection *connection, const char *method,
		    const char *path, uf_http_handler *handler, void *context);
