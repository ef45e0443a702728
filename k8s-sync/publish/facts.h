/* A source's share of a FabricNode. Each source applies its own as its own field manager, so that
 * none can erase another's NICs. */
#pragma once

#include "k8s-sync/writer.h"

/* Plans the next write towards the FabricNode 'name' holding 'facts' for 'fabric'. With NULL
 * 'facts', the source withdraws. */
void uf_plan_facts(struct uf_write *write, const char *name, const struct uf_host *stored,
		   const char *fabric, const struct uf_host_facts *facts);

/* Whether 'facts' has lost a compute link while 'stored', which may be NULL, has lost none. */
bool uf_facts_bring_bad_news(const struct uf_host *stored, const struct uf_host_facts *facts);
