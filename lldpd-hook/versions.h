/* Which lldpd and which liblldpctl are running. Neither their protocol nor their API tells. */
#pragma once

#include <sys/types.h>

struct uf_versions {
	char text[320];
};

/* Names both for a message, or says how to find out. 'daemon' is lldpd's process, or 0. */
struct uf_versions uf_versions_of(pid_t daemon);
