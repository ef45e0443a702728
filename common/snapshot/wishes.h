/* What operators wrote, as against what daemons found: specs, labels and our annotations. */
#pragma once

#include "common/snapshot/snapshot.h"

struct uf_wish_kind {
	const char *type; /* The resource's kind, in lower case. NULL ends the table. */
	const char *part; /* Of a snapshot, or NULL for one that it always has. */
	const struct uf_schema *schema;
	const struct uf_schema *spec; /* Without requests that are carried out once. */
	size_t list_offset, spec_offset;
	bool (*is_made)(const struct uf_meta *object); /* By an operator, and not by a daemon. */
	/* Optional. Says why it is no longer a wish, or returns NULL. */
	const char *(*lapse)(const struct uf_meta *object, int64_t now_ms);
};

/* What is named comes before what names it. */
extern const struct uf_wish_kind uf_wish_kinds[];

struct uf_wishes UF_LIST(const struct uf_meta *);

/* Returns every object of that kind, by name. */
struct uf_wishes uf_wishes_of(struct uf_arena *arena, const struct uf_wish_kind *kind,
			      const struct uf_snapshot *snapshot);
const struct uf_meta *uf_wish_find(struct uf_wishes wishes, const char *name);

static inline const void *uf_wish_spec(const struct uf_wish_kind *kind,
				       const struct uf_meta *object)
{
	return (const char *)object + kind->spec_offset;
}

bool uf_wish_has_spec(const struct uf_wish_kind *kind, const struct uf_meta *object);

/* Whether an operator wrote any of it. */
bool uf_is_wish(const struct uf_wish_kind *kind, const struct uf_meta *object);

/* What an operator wrote of it, by paths such as "connection.host" and "labels.row". */
struct uf_pairs uf_wish_fields(struct uf_arena *arena, const struct uf_wish_kind *kind,
			       const struct uf_meta *object);

/* Says what putting 'wish' in place of 'live', which may be NULL, changes. That removes no label.
 */
const char *uf_wish_text(struct uf_arena *arena, const struct uf_wish_kind *kind,
			 const struct uf_meta *wish, const struct uf_meta *live, bool with_spec);

/* Drops other programs' annotations, which may hold anything. */
void uf_meta_keep_our_annotations(struct uf_meta *meta);
