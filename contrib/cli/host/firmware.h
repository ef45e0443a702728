/* Asks the firmware of NVIDIA's adapters what they can do, through rdma-core. */
#pragma once

#include "common/machine/machine.h"

#define UF_MLX5_LIBRARY "libmlx5.so.1"

/* Fills in the 'ordering' of each such port that has a role, or its 'problem'. It sends only
 * queries, and loads 'library' only if there is such a port. A lack of memory shows in the
 * machine's arena. */
void uf_firmware_ask(struct uf_machine *machine, const char *library);
