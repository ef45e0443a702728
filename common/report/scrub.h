/* Takes secrets out of a text: those that are known, and whatever looks like one. docs/reports.md
 * lists the forms. */
#pragma once

#include <stdio.h>

#include "common/report/secrets.h"

enum uf_scrubbing {
	UF_SCRUB_TEXT,
	UF_SCRUB_JSON, /* It stays JSON, and keeps a name that happens to be a short secret too. */
};

/* Writes 'text' with "(removed)" for each secret. Returns how many there were, or -ENOMEM with
 * nothing written. A failure to write is left in 'out'. */
ssize_t uf_scrub(const struct uf_secrets *secrets, enum uf_scrubbing how, const char *text,
		 FILE *out);
