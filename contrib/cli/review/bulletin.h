/* The report, as one page of HTML that has no script and loads nothing. These functions know no
 * command line. */
#pragma once

#include <cJSON.h>
#include <stdio.h>

#include "common/check/check.h"
#include "common/snapshot/diff.h"
#include "contrib/cli/cluster/inventory.h"

/* What a fabric's daemon is asked. The first must be answered. */
enum uf_bulletin_question {
	UF_ASK_MAP,
	UF_ASK_BYTES,
	UF_ASK_LOAD,
	UF_ASK_CONGESTION,
	UF_ASK_ERRORS,
	UF_ASK_GROUPS,
	UF_N_ASKED,
};
extern const char *const uf_bulletin_routes[UF_N_ASKED];

struct uf_bulletin_traffic {
	const char *fabric;
	cJSON *items[UF_N_ASKED]; /* Untrusted. NULL where there was none. */
	const char *problem;	  /* Why a question went unanswered. */
};

/* Each 'no_' says why that part could not be had, and is otherwise NULL. */
struct uf_bulletin {
	struct uf_arena *arena; /* For scratch, and where a failure shows. */
	int64_t now_ms;
	const char *source; /* The cluster's server, or the files. */

	const struct uf_snapshot *snapshot; /* These three are never NULL, but may be empty. */
	const struct uf_inventory *inventory;
	const struct uf_cabling *cabling;
	const char *no_snapshot;

	struct uf_flaws flaws;
	const char *no_flaws;
	const char *no_alarms;

	struct UF_LIST(struct uf_bulletin_traffic) traffic;
	const char *no_traffic;

	const struct uf_snapshot *earlier;
	const char *earlier_name; /* Set if it is not the last report's. */
	struct uf_diff diff;
	const char *no_changes;
};

/* Returns the page for the caller to free, or NULL if memory ran out. */
char *uf_bulletin_text(const struct uf_bulletin *page);

/* Its parts */

extern const char uf_bulletin_style[];

void uf_bulletin_health(FILE *out, const struct uf_bulletin *page);
void uf_bulletin_findings(FILE *out, const struct uf_bulletin *page);
void uf_bulletin_alarms(FILE *out, const struct uf_bulletin *page);
void uf_bulletin_changes(FILE *out, const struct uf_bulletin *page);
void uf_bulletin_traffic(FILE *out, struct uf_arena *arena,
			 const struct uf_bulletin_traffic *traffic);

/* A tone is the class that colours a thing: "good", "none", or a severity's name. */
const char *uf_bulletin_host_tone(const struct uf_bulletin *page, const struct uf_host *host);
