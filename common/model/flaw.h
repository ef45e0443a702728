/* What the checks, a cabling plan and an audit of routes find. */
#pragma once

#include "common/model/resources.h"

/* One thing that is wrong, or worth knowing, at one place. */
struct uf_flaw {
	const char *check; /* Such as "slow-link". Scripts depend on it. */
	enum uf_severity severity;
	bool unknown;	    /* The check could not be made. Its severity is UF_INFO. */
	const char *fabric; /* May be NULL. */
	/* "DEVICE/PORT", a device or a fabric. If it is left NULL, it is made from 'at'. */
	const char *subject;
	/* Heads the flaws that are alike, as in "Links that are slower than their peers". */
	const char *title;
	const char *message;	/* What is wrong there. It need not repeat the subject. */
	const char *remedy;	/* May be NULL. Like flaws show it once if they agree on it. */
	struct uf_end at, peer; /* Where to look, and the cable's other end. Either may be empty. */
	struct uf_strings roots; /* Of the advice on routing: the GUIDs for root_guid_file. */
};
struct uf_flaws UF_LIST(struct uf_flaw);
