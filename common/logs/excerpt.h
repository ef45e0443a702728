/* The part of a log that /api/v1/log was asked for. */
#pragma once

#include <stdio.h>

#include "common/base/error.h"
#include "common/base/log.h"
#include "common/model/resources.h"
#include "common/report/secrets.h"

struct uf_log_line {
	int64_t time_ms; /* Since the epoch, or 0 if it is not known. */
	enum uf_log_level level;
	const char *text; /* Untrusted. */
};
struct uf_log_lines UF_LIST(struct uf_log_line); /* Oldest first. */

enum uf_log_kind { UF_OWN_LOG, UF_OPENSM_LOG };

struct uf_log_request {
	enum uf_log_kind of;
	enum uf_log_level level; /* This and worse. */
	const char *text;	 /* What a line must hold, in any letter case. May be NULL. */
	size_t limit;
};

/* Lends the text of 'arguments'. Returns 0 or -EINVAL. */
int uf_log_request_parse(struct uf_pairs arguments, struct uf_log_request *request,
			 struct uf_error *err);

/* Returns 'text' without its secrets, for the caller to free, or NULL if memory ran out. Do this
 * before lines are chosen, or a search would tell what was removed. */
char *uf_log_scrub(const struct uf_secrets *secrets, const char *text);

struct uf_excerpt {
	const char *fabric, *daemon, *problem; /* Each may be NULL. */
	struct uf_log_lines lines;
};

/* Writes one item of JSON, with the last of the lines that match. Returns false if memory ran out.
 */
bool uf_excerpt_write(const struct uf_excerpt *excerpt, const struct uf_log_request *request,
		      FILE *out);
