#include "k8s-sync/http/loopback.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

static bool is_loopback_v4(const void *address)
{
	return *(const unsigned char *)address == IN_LOOPBACKNET;
}

static bool is_loopback_v6(const struct in6_addr *address)
{
	return IN6_IS_ADDR_LOOPBACK(address) ||
	       (IN6_IS_ADDR_V4MAPPED(address) && is_loopback_v4(&address->s6_addr[12]));
}

bool uf_is_loopback_peer(const struct sockaddr_storage *peer)
{
	if (peer->ss_family == AF_INET6)
		return is_loopback_v6(&((const struct sockaddr_in6 *)peer)->sin6_addr);
	return peer->ss_family == AF_INET &&
	       is_loopback_v4(&((const struct sockaddr_in *)peer)->sin_addr);
}

bool uf_is_loopback_host(const char *header)
{
	bool bracketed = *header == '[';
	size_t length = strcspn(header + bracketed, bracketed ? "]" : ":");
	char name[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (length >= sizeof(name) || (bracketed && !header[1 + length]))
		return false;

	const char *port = bracketed ? header + length + 2 : header + length;

	if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
		return false;
	snprintf(name, sizeof(name), "%.*s", (int)length, header + bracketed);
	if (bracketed)
		return inet_pton(AF_INET6, name, &address) == 1 && is_loopback_v6(&address);
	return !strcasecmp(name, "localhost") ||
	       (inet_pton(AF_INET, name, &address) == 1 && is_loopback_v4(&address));
}
