/* The status that a SwitchEndpoint should have. What it has already is the only memory of
 * neighbours, so that a new holder of the Lease carries on exactly. */
#pragma once

#include "lldpd-hook/gnmi/census.h"

/* A port whose neighbour is only remembered, and since when this process has known that. */
struct uf_absence {
	uint64_t port; /* The digest of its name. */
	int64_t since_ms;
};
struct uf_absences UF_LIST(struct uf_absence);

struct uf_status_input {
	const struct uf_sighting *sighting;
	const struct uf_switch_status *stored;
	const struct uf_census *census; /* It counts this switch too. */
	struct uf_absences absences;	/* From the last result. */
	int64_t forget_after_ms, now_ms, wall_ms;
};

struct uf_status_result {
	struct uf_switch_status status;
	struct uf_absences absences;
	int64_t due_ms; /* When the next neighbour is to be forgotten. */
};

/* The result lives in 'arena', or is lent from 'input'. */
struct uf_status_result uf_gnmi_status(struct uf_arena *arena, const struct uf_status_input *input);

/* Returns the name that the switch gives itself, or NULL if that is none. 'sighting' may be NULL or
 * a fault, and then the stored status tells. The result is lent, or lives in 'arena'. */
const char *uf_gnmi_own_name(struct uf_arena *arena, const struct uf_sighting *sighting,
			     const struct uf_switch_status *stored);
