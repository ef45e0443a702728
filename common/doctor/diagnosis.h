/* What the doctor's checks have to say. */
#pragma once

#include "common/model/resources.h"

/* Check and subject together are unique. No text holds a time or a counter, so that it can be
 * published, and whatever a remedy's command quotes from outside is safe in a shell. */
struct uf_diagnosis {
	const char *check; /* Such as "roce-gid". Scripts depend on it. */
	const char *subject;
	enum uf_severity severity; /* UF_INFO needs no action. */
	bool unknown;		   /* The check could not be made. Its severity is UF_INFO. */
	const char *message;	   /* What is wrong, in one sentence. */
	const char *evidence;	   /* What was seen, and where. */
	const char *remedy;	   /* The command or setting that mends it, or that would tell. */
};
struct uf_diagnoses UF_LIST(struct uf_diagnosis);

/* One run of checks. */
struct uf_exam {
	struct uf_arena *arena; /* Holds the results. */
	struct uf_diagnoses diagnoses;
};

/* Takes the members of a diagnosis, as designated initializers. */
#define UF_DIAGNOSE(exam, ...) UF_APPEND((exam)->arena, &(exam)->diagnoses, { __VA_ARGS__ })
#define UF_CANNOT_TELL(exam, ...) \
	UF_DIAGNOSE(exam, .severity = UF_INFO, .unknown = true, __VA_ARGS__)
