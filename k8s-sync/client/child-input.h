/* The two ways in which our own helper programs are given their work. */
#pragma once

#include "k8s-sync/client/child.h"

/* Its standard input is a copy of 'bytes'. It has our environment. */
int uf_child_start_with_bytes(struct uf_child *child, char *const argv[], const void *bytes,
			      size_t size, struct uf_error *err);

/* Its standard input is a socket for packets. Sets '*socket' to our end, for the caller to close.
 */
int uf_child_start_with_socket(struct uf_child *child, char *const argv[], char *const envp[],
			       int *socket, struct uf_error *err);
