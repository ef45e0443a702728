/* What the cluster and a ledger tell each other. */
#pragma once

#include "common/model/device-group.h"

/* The most symptoms that one ledger reports. The worst are kept. */
enum { UF_SYMPTOM_LIMIT = 200 };

struct uf_owned_symptom {
	/* The 'object' of the device where it was counted, if it has one. It is NULL on a subnet,
	 * whose symptoms all belong to the Fabric. */
	const char *object;
	struct uf_symptom symptom;
};
struct uf_owned_symptoms UF_LIST(struct uf_owned_symptom);

/* The labels of a SwitchEndpoint or a FabricNode. */
struct uf_labelled {
	enum uf_peer_kind kind;
	const char *object;
	struct uf_pairs labels;
};
struct uf_labelled_list UF_LIST(struct uf_labelled);

/* Both lists are in any order. 'labelled' may be left empty if no group selects by labels. */
struct uf_group_input {
	struct uf_arena arena; /* Holds all that it points to. */
	struct uf_device_groups groups;
	struct uf_labelled_list labelled;
};

struct uf_alarm_count {
	const char *device; /* As in struct uf_end. The counts of a name that repeats add up. */
	int64_t alarms;
};

struct uf_alarm_counts {
	struct uf_arena arena; /* Holds all that it points to. */
	struct uf_alarm_count_list UF_LIST(struct uf_alarm_count) devices;
};

/* Appends copies of 'more' to 'symptoms'. A failure shows in 'arena->failed'. */
void uf_symptoms_copy(struct uf_arena *arena, struct uf_owned_symptoms *symptoms,
		      struct uf_owned_symptoms more);
