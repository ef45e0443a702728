/* The hosts, switches and fabrics that alarms and events speak of, and who is cabled to whom. A
 * change is only noted. The next update finds the devices that it bears on, which are the one that
 * changed and its neighbours. So only an Ethernet switch that is heard anew, or no more, and a
 * change of the cables between such switches, cost more in a larger fabric. */
#pragma once

#include "common/alarms/quiet.h"

enum uf_witness_kind { UF_WITNESS_HOST, UF_WITNESS_SWITCH, UF_WITNESS_FABRIC, UF_N_WITNESS_KINDS };

/* Why what is stored of a host or switch may be out of date. A fabric speaks for all of its own. */
enum uf_staleness {
	UF_CURRENT,
	UF_HOOK_SILENT,
	UF_LLDPD_UNREADABLE,
	UF_NEIGHBOR_SILENT,
	UF_SWITCH_SILENT,
	UF_SWITCH_UNFOLLOWED,
	UF_N_STALENESSES,
};

/* A cable to a switch, as its other end tells of it. */
struct uf_tie {
	struct uf_tie *prev, *next; /* Among the far end's 'hearers'. */
	struct uf_witness *near, *far;
	const struct uf_nic *nic; /* Either this, or 'port'. */
	const struct uf_port *port;
};

/* How a device stands. Its neighbours depend on this. */
struct uf_plight {
	bool down;  /* A switch is dead, or a host has lost every link. */
	bool blind; /* No source sees it. Of a host: one of its sources does not. */
	bool maintained;
	uint64_t name_digest;
};

struct uf_witness {
	enum uf_witness_kind kind;
	union { /* NULL for one that has gone, and for a switch that is only heard of. */
		const void *object;
		const struct uf_host *host;
		const struct uf_switch *device;
		const struct uf_fabric *fabric;
	};
	struct uf_ties UF_LIST(struct uf_tie) ties;
	struct uf_tie *hearers;
	struct uf_hearsay UF_LIST(uint64_t) hearsay; /* Digests of the rumours that it tells. */

	struct uf_plight plight;
	enum uf_staleness staleness;
	int64_t stale_since_ms;
	int64_t excuse_ms; /* Until then, a link that comes up may have been down because it was. */
	bool turned;	   /* The last update changed 'down'. */
	bool found_down;   /* It has been down for as long as we have known it. */
	bool cited;	   /* In a Fabric's symptom. */

	struct uf_witness *next_changed, *next_due;
	bool changed, due, assessed, computes;
	char key[]; /* A switch's ID, and else the object's name. */
};

struct uf_aliases {
	struct uf_arena arena;
	struct uf_map ids; /* From each further chassis ID of a switch to the key of its witness. */
};

/* All zero is empty. */
struct uf_roster {
	struct uf_map witnesses[UF_N_WITNESS_KINDS];
	struct uf_aliases aliases;
	struct uf_map rumours;	    /* By digest, how often each is told. */
	struct uf_map understudies; /* By name, SwitchEndpoints whose switch has a better one. */
	struct uf_map quiet;
	struct uf_witness *changed; /* Since the last update. */
	struct uf_witness *due;	    /* Those that the last update bears on, by 'next_due'. */
	size_t n_stale[UF_N_STALENESSES];
	size_t n_compute_hosts;
	bool unfollowed; /* No hook follows the switches. */
	bool failed;	 /* Memory ran out, and it is only fit to be closed. */
};

/* Tells of an object that came ('before' is NULL), changed or went ('after' is NULL). It is lent
 * until the next call about it. From here to the next update, nothing may be asked of the
 * roster but a witness's object. */
void uf_roster_notice(struct uf_roster *roster, enum uf_witness_kind kind, const void *before,
		      const void *after);
void uf_roster_set_unfollowed(struct uf_roster *roster, bool unfollowed);

/* Takes the set 'quiet'. Returns whether it differs from the last. */
bool uf_roster_set_quiet(struct uf_roster *roster, struct uf_map *quiet);

/* Takes in what was noticed, and lists in 'due' whom that bears on. */
void uf_roster_update(struct uf_roster *roster, int64_t now_ms);

void uf_roster_close(struct uf_roster *roster);

static inline struct uf_witness *uf_roster_find(const struct uf_roster *roster,
						enum uf_witness_kind kind, const char *key)
{
	return uf_map_get(&roster->witnesses[kind], key);
}

/* Whether it is a switch that a hook follows by gNMI. Takes NULL. */
static inline bool uf_witness_is_followed(const struct uf_witness *witness)
{
	return witness && witness->kind == UF_WITNESS_SWITCH && uf_is_gnmi_switch(witness->device);
}

/* The key of the switch that is heard as 'id'. */
static inline const char *uf_roster_switch_key(const struct uf_roster *roster, const char *id)
{
	return uf_map_get(&roster->aliases.ids, id) ?: id;
}

/* Returns the device at 'end', or NULL. */
struct uf_witness *uf_roster_find_end(const struct uf_roster *roster, const struct uf_end *end);

/* The key of an object's witness, which is lent from it. */
const char *uf_witness_key(enum uf_witness_kind kind, const void *object);

/* Whether so many share this cause that one alarm stands for them all. */
bool uf_roster_folds(const struct uf_roster *roster, enum uf_staleness staleness);

/* hearsay.c */

/* Reads the witnesses that changed. Returns whether the aliases must be found anew. */
bool uf_roster_take_hearsay(struct uf_roster *roster);

/* aliases.c */

/* Finds them anew, from the whole fabric. Returns whether they differ. */
bool uf_roster_find_aliases(struct uf_roster *roster);
void uf_aliases_clear(struct uf_aliases *aliases);

/* plight.c. These read only the objects of a device, its neighbours and its fabric. */

bool uf_fabric_is_maintained(const struct uf_roster *roster, const char *name);
/* Whether the source of what a host or switch says of 'fabric' has lost sight of it. */
bool uf_witness_is_blind(const struct uf_roster *roster, const struct uf_witness *witness,
			 const char *fabric);
/* The fabric of a switch. */
const char *uf_witness_fabric(const struct uf_witness *witness);
const char *uf_witness_name(const struct uf_witness *witness);
struct uf_plight uf_witness_assess(const struct uf_roster *roster,
				   const struct uf_witness *witness);
enum uf_staleness uf_witness_staleness(const struct uf_roster *roster,
				       const struct uf_witness *witness);
