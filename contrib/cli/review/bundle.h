/* An archive for others to read. Its files gather in a private folder, each scrubbed on its way in,
 * and the system's tar packs them. These functions know no command line. */
#pragma once

#include <signal.h>

#include "common/base/error.h"
#include "common/report/secrets.h"

enum { UF_BUNDLE_LOG_LIMIT = 16 << 20, UF_BUNDLE_FILE_LIMIT = 256 << 20 };

struct uf_bundle {
	struct uf_arena *arena;
	const struct uf_secrets *secrets;
	const char *path, *name; /* Of the archive, and of the one folder in it. */
	const char *scratch; /* The private folder. It holds that one, and what is not to go in. */
	struct uf_strings contents, gaps; /* Lines of the README. */
	struct uf_error err;		  /* Why the bundle is lost, or empty. */
	sigset_t old_mask;
};

/* The caller has set the first four. Until it is closed, a signal that would end the program only
 * makes the bundle fail. Close it whatever the result. */
int uf_bundle_open(struct uf_bundle *bundle);

/* Removes the private folder, and lets a signal that came take its course. */
void uf_bundle_close(struct uf_bundle *bundle);

/* A 'name' may have one folder, and tells by its ending whether it is JSON. 'about' is for the
 * README. What cannot be had is noted as a gap. */
void uf_bundle_add(struct uf_bundle *bundle, const char *name, const char *about, const char *text);
void uf_bundle_lack(struct uf_bundle *bundle, const char *name, const char *why);

/* Of a log, it takes the end. Any other file is taken whole or not at all. */
void uf_bundle_add_file(struct uf_bundle *bundle, const char *name, const char *path, bool is_log);

/* Adds what a program prints, also if it fails or outlasts 'limit_ms'. With 'and_errors', that is
 * standard error too. Returns false if there is no such program. */
bool uf_bundle_add_output(struct uf_bundle *bundle, const char *name, const char *about,
			  struct uf_strings argv, int64_t limit_ms, bool and_errors);

/* Adds the README, and puts the archive in its place with mode 0600. */
int uf_bundle_pack(struct uf_bundle *bundle, const char *heading);
