/* A NIC's own DCB settings, from its driver. */
#pragma once

#include "common/ethernet/dcb.h"

struct nlmsghdr;

/* Nothing is known of a NIC whose driver or kernel has no DCB. */
struct uf_dcb uf_dcb_read(struct uf_arena *arena, const char *interface);

/* Reads the kernel's answer to DCB_CMD_IEEE_GET. */
struct uf_dcb uf_dcb_decode(struct uf_arena *arena, const struct nlmsghdr *message);
