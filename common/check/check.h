/* Whether the fabric is built right, and well. docs/health.md describes each check. */
#pragma once

#include "common/cabling/cables.h"
#include "common/model/flaw.h"
#include "common/model/maintenance.h"

#define UF_CHECK_ENGINE "routing-engine"
#define UF_CHECK_ERRORS "link-errors"
#define UF_CHECK_FIRMWARE "mixed-firmware"

/* A term is the name of a check, or CHECK:GLOB for the places that the glob matches: a flaw's
 * subject, or the name or ID of either device. A check's name may be a glob too. */
struct uf_check_choice {
	struct uf_strings only, skip; /* With no term in 'only', all that 'skip' leaves. */
};

struct uf_details;

struct uf_check_input {
	struct uf_hosts hosts; /* In the order of uf_meta_compare(). */
	struct uf_switches switches;
	struct uf_fabrics fabrics;
	const struct uf_cabling *cabling; /* Of these hosts and switches. */

	/* The rest is optional. What a check lacks, it says in a flaw that is 'unknown'. */
	const struct uf_details *details;
	struct uf_maintenances maintenances;
	/* What was found elsewhere: by a plan, or in forwarding tables. */
	struct uf_flaws given;
	struct uf_check_choice choice;
};

/* Returns the flaws, worst first, with like ones together. They live in 'arena', where a failure
 * shows, and lend from the input. Their text has been cleaned. */
struct uf_flaws uf_check(struct uf_arena *arena, const struct uf_check_input *input);

/* Like flaws have the same check, severity, fabric and title. Returns those at 'first' and after
 * it in a result of uf_check(). So: for (i = 0; i < all.n; i += uf_flaws_like(all, i).n) */
struct uf_flaws uf_flaws_like(struct uf_flaws flaws, size_t first);

/* Returns the name of each check in turn, and then NULL. */
const char *uf_check_name(size_t index);

/* Whether the check of 'term' is the one that is called 'check'. */
bool uf_check_term_names(const char *term, const char *check);

/* Whether a flaw of this check could be shown. */
bool uf_check_is_chosen(const struct uf_check_choice *choice, const char *check);

/* Whether 'glob' matches the subject of 'flaw', or the name or ID of one of its devices. */
bool uf_flaw_is_at(const struct uf_flaw *flaw, const char *glob);
