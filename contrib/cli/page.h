/* The report, as one page of HTML that has no script and loads nothing. These functions know no
 * command line. */
#pragma once

#include <cJSON.h>
#include <stdio.h>

#include "common/check/check.h"
#include "common/snapshot/diff.h"
#include "contrib/cli/inventory.h"

/* What a fabric's daemon is asked. The first must be answered. */
enum uf_page_question {
	UF_PAGE_MAP,
	UF_PAGE_BYTES,
	UF_PAGE_LOAD,
	UF_PAGE_CONGESTION,
	UF_PAGE_ERRORS,
	UF_PAGE_GROUPS,
	UF_N_PAGE_QUESTIONS,
};
extern const char *const uf_page_routes[UF_N_PAGE_QUESTIONS];

struct uf_page_traffic {
	const char *fabric;
	cJSON *items[UF_N_PAGE_QUESTIONS]; /* Untrusted. NULL where there was none. */
	const char *problem;		   /* Why a question went unanswered. */
};

/* Each 'no_' says why that part could not be had, and is otherwise NULL. */
struct uf_page {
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

	struct UF_LIST(struct uf_page_traffic) traffic;
	const char *no_traffic;

	const struct uf_snapshot *earlier;
	const char *earlier_name; /* Set if it is not the last report's. */
	struct uf_diff diff;
	const char *no_changes;
};

/* Returns the page for the caller to free, or NULL if memory ran out. */
char *uf_page_text(const struct uf_page *page);

/* Its parts */

extern const char uf_page_style[];

void uf_page_health(FILE *out, const struct uf_page *page);
void uf_page_findings(FILE *out, const struct uf_page *page);
void uf_page_alarms(FILE *out, const struct uf_page *page);
void uf_page_changes(FILE *out, const struct uf_page *page);
void uf_page_traffic(FILE *out, struct uf_arena *arena, const struct uf_page_traffic *traffic);

/* A tone is the class that colours a thing: "good", "none", or a severity's name. */
const char *uf_page_host_tone(const struct uf_page *page, const struct uf_host *host);
