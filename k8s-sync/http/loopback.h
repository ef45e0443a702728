/* What counts as this machine itself. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

bool uf_is_loopback_peer(const struct sockaddr_storage *peer);

/* For an untrusted Host header. No name passes but localhost, since any other can be made to
 * resolve to 127.0.0.1 by a web page that wants to read us. */
bool uf_is_loopback_host(const char *header);
