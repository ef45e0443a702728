/* What is known of switches and adapters from their make. */
#pragma once

#include "common/machine/machine.h"
#include "common/model/chips.h"

/* Both take LLDP's system description, or NULL. */

/* Returns UF_SPECTRUM, the name of another maker, or NULL. */
const char *uf_switch_maker(const char *description);
#define UF_SPECTRUM "NVIDIA"

/* Whether the frame size that it announces counts the Ethernet header, as IEEE 802.3 asks. Some
 * switches announce their MTU instead. */
enum uf_truth uf_switch_counts_header(const char *description);

/* Returns NULL for all but NVIDIA's adapters, and for those that are newer than the table. */
const struct uf_chip *uf_adapter_model(const struct uf_rdma_port *port);
