/* The kernel's word that an RDMA device was added, removed or renamed. */
#pragma once

#include "common/base/error.h"

/* Returns a descriptor to poll, which the caller closes, or a negative errno. */
int uf_uevents_open(struct uf_error *err);

/* Takes some of the waiting events, without blocking. Returns whether one was about an RDMA device,
 * or some were lost. */
bool uf_uevents_drain(int fd);
