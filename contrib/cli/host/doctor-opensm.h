/* Finds this host's subnet managers. It reads files and /proc, and runs none of their code. */
#pragma once

#include "common/doctor/opensm.h"

/* Each may be NULL. */
struct uf_opensm_search {
	const char *config; /* Ours. If it is given, a manager counts only if it names this file. */
	const char *conf;   /* An opensm.conf. If it is given, those count that use it. */
	const char *binary; /* To be checked in place of the installed one. */
};

/* Returns those that run or else, if it is set up for the plugin or the search names one of its
 * files, the one that would. */
struct uf_opensms uf_opensms_find(struct uf_arena *arena, const struct uf_opensm_search *search);
