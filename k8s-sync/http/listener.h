#pragma once

#include <stdint.h>

/* Returns a socket that listens and does not block, or a negative errno. An empty 'address' is
 * every one, of both families. */
int uf_listener_open(const char *address, uint16_t port);
