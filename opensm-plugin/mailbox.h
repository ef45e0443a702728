/* Where OpenSM's threads leave notes for ours. */
#pragma once

#include <pthread.h>

#include "opensm-plugin/sweep.h"

enum uf_news {
	UF_NEWS_SWEEPING = 1 << 0,  /* A heavy sweep has begun, after any end that is told of. */
	UF_NEWS_SUBNET_UP = 1 << 1, /* With a subnet. */
	UF_NEWS_CUT_OFF = 1 << 2,   /* With a subnet: OpenSM's own link is down. */
	UF_NEWS_STANDBY = 1 << 3,
	UF_NEWS_DESCRIPTION = 1 << 4, /* OpenSM has asked a node for its new description. */
	UF_NEWS_STOP = 1 << 5,
	UF_NEWS_ORDERS = 1 << 6, /* Those on the desk have changed. */

	UF_NEWS_OF_SUBNET = UF_NEWS_SUBNET_UP | UF_NEWS_CUT_OFF,
	UF_NEWS_OF_SWEEP_END = UF_NEWS_OF_SUBNET | UF_NEWS_STANDBY,
};

struct uf_mail {
	unsigned news;		  /* enum uf_news */
	struct uf_subnet *subnet; /* NULL if there was no memory for it. */
	struct uf_sweep sweep;
	uint16_t lids[1024]; /* Of switches that sent traps. Any more are left to the sweep. */
	size_t n_lids;
	uint64_t trap; /* The number of the last. */
};

struct uf_mailbox {
	pthread_mutex_t mutex; /* Held only to leave or take the mail. */
	int bell;
	struct uf_mail mail;
};

/* Returns 0 or a negative errno. Close it either way. */
int uf_mailbox_open(struct uf_mailbox *mailbox);
void uf_mailbox_close(struct uf_mailbox *mailbox);

/* These are for OpenSM's threads, whatever lock they hold. */

void uf_mailbox_tell(struct uf_mailbox *mailbox, enum uf_news news);

/* Takes ownership of 'subnet'. The newest wins. */
void uf_mailbox_tell_subnet(struct uf_mailbox *mailbox, enum uf_news news, struct uf_subnet *subnet,
			    const struct uf_sweep *sweep);

/* The switch at 'lid' says that one of its links has changed. Such traps are numbered from 1. */
void uf_mailbox_tell_trap(struct uf_mailbox *mailbox, uint16_t lid, uint64_t trap);

/* These are for our thread. */

/* Takes the mail, once there is some, 'fd' is readable, or the monotonic 'until_ms' has come. The
 * caller owns its subnet. */
struct uf_mail uf_mailbox_wait(struct uf_mailbox *mailbox, int fd, int64_t until_ms);

/* Whether any of 'news' is waiting. */
bool uf_mailbox_has(struct uf_mailbox *mailbox, unsigned news);
