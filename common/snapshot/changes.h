/* The parts of uf_diff(). Only common/snapshot uses this. */
#pragma once

#include "common/snapshot/diff.h"
#include "common/snapshot/pairing.h"
#include "common/snapshot/snapshot.h"

struct uf_differ {
	struct uf_arena *arena;
	const struct uf_snapshot *before, *after;
	struct uf_diff diff;
	struct uf_change_place place; /* Of what is being compared. Each change gets it. */
};

void uf_change_add(struct uf_differ *differ, enum uf_change_kind kind, const char *type,
		   const char *subject, const char *before, const char *after);

/* Switches, hosts, adapters and cables. */
void uf_diff_wiring(struct uf_differ *differ, const struct uf_wiring *before,
		    const struct uf_wiring *after);

/* Settings, subnet managers and what operators wrote. */
void uf_diff_settings(struct uf_differ *differ);
