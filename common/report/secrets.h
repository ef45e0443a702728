/* The secrets that are known, so that scrub.h can find them wherever they were copied. The
 * functions take NULL for a text, and a failure shows in the arena. */
#pragma once

#include "common/base/list.h"

/* Start with '{ .arena = arena }'. */
struct uf_secrets {
	struct uf_arena *arena;
	struct uf_strings texts;
};

/* Whether an option, a variable or a column of this name holds a secret. A P_Key is none. */
bool uf_name_is_secret(const char *name, size_t length);

/* A number is added in each of the ways that programs print a key. */
void uf_secrets_add(struct uf_secrets *secrets, const char *text);

/* The login, the path and the query. */
void uf_secrets_add_url(struct uf_secrets *secrets, const char *url);

/* Those among the words of a command line or an environment, as --NAME VALUE or NAME=VALUE. */
void uf_secrets_add_words(struct uf_secrets *secrets, struct uf_strings words);

/* Those among lines of NAME VALUE, as in opensm.conf and snmp.conf, also in comments. */
void uf_secrets_add_conf(struct uf_secrets *secrets, const char *text);
