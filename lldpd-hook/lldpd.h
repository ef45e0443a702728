/* The hook's two connections to lldpd: one hears of changes, and the other asks. One thread uses
 * them. No request waits for more than a few seconds. */
#pragma once

#include <sys/types.h>

#include "common/config/config.h"
#include "lldpd-hook/listing.h"

struct uf_lldpd_connection {
	lldpctl_conn_t *handle; /* NULL while it is closed. */
	int fd;
	int error; /* The errno of a send or receive that failed. */
};

/* All zero is not connected. It must not move while it is. */
struct uf_lldpd {
	struct uf_lldpd_connection events, queries;
	bool configured; /* This lldpd has been given our settings. */
	pid_t pid; /* Of the last one reached: one that hangs soon takes no more connections. */
};

/* Connects if need be, fills the empty 'listing' for 'interfaces', and gives a newly connected
 * lldpd the settings of 'config'. A failure disconnects, and leaves 'listing' empty. Its text
 * holds no time or count, so that it can be published. */
int uf_lldpd_list(struct uf_lldpd *lldpd, const struct uf_config *config,
		  struct uf_strings interfaces, struct uf_listing *listing, struct uf_error *err);

/* Returns -1, or a descriptor that is readable when there is reason to drain and list again. */
int uf_lldpd_fd(const struct uf_lldpd *lldpd);

/* Discards waiting events, and disconnects if lldpd has gone. */
void uf_lldpd_drain(struct uf_lldpd *lldpd);

void uf_lldpd_disconnect(struct uf_lldpd *lldpd);
