/* Gives the real client one answer of the test's choice, over loopback and on the test's thread. */
#pragma once

#include "k8s-sync/client/client.h"

/* Lends the path of a kubeconfig that names this server. */
const char *loopback_kubeconfig(void);

struct loopback_answer {
	int status;
	const char *body;
	size_t size;
	size_t piece; /* The client is polled after every so many bytes. 0: as many as it takes. */
};

/* Sends 'request' with 'client', which has no other call, answers it, and polls until the call has
 * ended. Returns false if it could not be sent. This allocates nothing itself. */
bool loopback_call(struct uf_client *client, const struct uf_request *request,
		   struct loopback_answer answer);
