/* What one host, switch or fabric shows to be wrong, by each rule. Claims about the same fault have
 * the same name, whoever makes them. */
#pragma once

#include "common/alarms/roster.h"
#include "common/model/alarm.h"
#include "common/model/rules.h"

struct uf_claim {
	struct uf_claim *prev, *next; /* The board's, among those of one name. */
	const char *name;
	/* All but state, braked and notified. Only a symptom knows its 'since_ms'. */
	struct uf_alarm_status status;
	const char *cable;	  /* Of a symptom, whose message is then only the source's. */
	enum uf_staleness folded; /* If it is one of many, whose message is only its name. */
	bool blind;		  /* It keeps an alarm, but raises none. */
	int64_t begun_ms;	  /* Monotonic, if it is older than its name. Else UF_NEVER. */
};
struct uf_claims UF_LIST(struct uf_claim);

/* The result is wholly in 'arena', which is not touched if there are no claims. */
struct uf_claims uf_claims_of(struct uf_arena *arena, const struct uf_roster *roster,
			      const struct uf_witness *witness,
			      const struct uf_alarm_config *config);

/* Makes one status of the claims of one name, which are a list by 'next'. It lends from them. */
struct uf_alarm_status uf_claims_merge(struct uf_arena *arena, const struct uf_claim *claims);

/* The alarm for when no hook follows the switches. */
#define UF_UNFOLLOWED_ALARM "source-stale-switch-follower"
