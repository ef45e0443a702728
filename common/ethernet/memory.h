/* Turns a hook's reports into its share of the FabricNode. Between reports it remembers each NIC's
 * last neighbour, and how long it has waited for a first one. */
#pragma once

#include "common/config/config.h"
#include "common/ethernet/report.h"

struct uf_host_memory;

/* Returns a memory that starts from what the hook had published, or NULL if memory ran out.
 * 'stored' is the whole of a FabricNode's facts, and may be NULL. */
struct uf_host_memory *uf_host_memory_new(const struct uf_host_facts *stored);

/* Accepts NULL. */
void uf_host_memory_free(struct uf_host_memory *memory);

/* Takes in 'report' and the FabricNode's spec.forget. 'now_ms' is monotonic. Call it again at the
 * next report or at '*wake_ms', which may be UF_NEVER. Returns 0, or -ENOMEM with nothing changed.
 */
int uf_host_memory_update(struct uf_host_memory *memory, const struct uf_report *report,
			  const struct uf_config *config, const struct uf_forget *forget,
			  int64_t now_ms, int64_t *wake_ms);

/* Lends the facts to publish until the next update. They are sorted, and have one source. */
const struct uf_host_facts *uf_host_memory_facts(const struct uf_host_memory *memory);
