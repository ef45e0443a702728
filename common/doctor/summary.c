#include "common/doctor/summary.h"

#include <string.h>

#include "common/base/text.h"
#include "common/doctor/checks.h"

/* Notes each of the subjects that were folded into 'said'. */
static void note_unknown(struct uf_arena *arena, struct uf_checkup *checkup,
			 const struct uf_diagnosis *said)
{
	for (const char *rest = uf_or(said->subject, "?"); rest;) {
		const char *end = strstr(rest, UF_SUBJECT_SEPARATOR);
		const char *subject = end ? uf_strndup(arena, rest, (size_t)(end - rest)) : rest;

		UF_APPEND(arena, &checkup->unknown,
			  { .check = said->check,
			    .subject = uf_or(uf_text_clean(arena, subject), "?"),
			    .severity = UF_INFO });
		rest = uf_after(end, UF_SUBJECT_SEPARATOR);
	}
}

/* A NIC's state already tells of its link and neighbour. A port that has no working link is noted
 * among the unknowns, under that check, since the others pass it over. */
void uf_checkup_sum_up(struct uf_arena *arena, struct uf_checkup *checkup,
		       struct uf_diagnoses diagnoses)
{
	UF_EACH (said, diagnoses) {
		bool link = uf_same(said->check, UF_CHECK_LINK);

		if (uf_same(said->check, UF_CHECK_NEIGHBOR) || (link && said->unknown))
			continue;
		if (link || said->unknown)
			note_unknown(arena, checkup, said);
		else if (said->severity >= UF_WARNING)
			UF_APPEND(arena, &checkup->findings,
				  { .check = said->check,
				    .subject = uf_or(uf_text_clean(arena, said->subject), "?"),
				    .message = uf_text_clean(arena, said->message),
				    .severity = said->severity });
	}
}
