/* What changed between two snapshots. docs/snapshots.md gives the rules. */
#pragma once

#include "common/model/resources.h"

struct uf_snapshot;

/* In the order in which changes are listed. */
enum uf_change_kind {
	UF_CHANGE_REMOVED,
	UF_CHANGE_DEGRADED,
	UF_CHANGE_MOVED,
	UF_CHANGE_REPLACED,
	UF_CHANGE_ADDED,
	UF_CHANGE_RECOVERED,
	UF_CHANGE_RENAMED,
	UF_CHANGE_CHANGED, /* Firmware, a setting, or what an operator wrote. */
	UF_N_CHANGE_KINDS,
};

/* "removed" and so on. */
const char *uf_change_kind_name(enum uf_change_kind kind);

/* Where on the fabric a change is. What does not apply is all zero. */
struct uf_change_place {
	struct uf_end at, peer;	   /* A device or a port, and the other end of its cable. */
	struct uf_end former_peer; /* Of a cable that has moved. */
};

struct uf_change {
	enum uf_change_kind kind;
	const char *type;	    /* What the subject is: "switch", "cable" and others. */
	const char *subject;	    /* By its newer name, if it has one. */
	const char *before, *after; /* NULL for what was added, and for what was removed. */
	struct uf_change_place place;
};
struct uf_changes UF_LIST(struct uf_change);

struct uf_diff {
	struct uf_changes changes; /* By kind, type and subject. */
	struct uf_strings notes;   /* What was not compared and why, each a clause. */
};

/* The result lives in 'arena', where a failure shows, and lends from the snapshots. */
struct uf_diff uf_diff(struct uf_arena *arena, const struct uf_snapshot *before,
		       const struct uf_snapshot *after);
