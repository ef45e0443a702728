/* Tokens, certificates and keys. They are checked when they are read, since what libcurl says of a
 * bad one names neither the file nor the cause. An error never quotes them. */
#pragma once

#include "k8s-sync/client/access.h"

/* Sets '*text' to the trimmed content of 'path'. An empty file is an error. */
int uf_secret_read(struct uf_arena *arena, const char *path, const char **text,
		   struct uf_error *err);

/* The same for the content of a field in base64. */
int uf_secret_decode(struct uf_arena *arena, const char *base64, const char **text,
		     struct uf_error *err);

/* Returns NULL if memory ran out. */
char *uf_secret_encode(struct uf_arena *arena, const char *text);

/* Tells when the first certificate in 'pem' is valid. Returns false if that cannot be read. */
bool uf_certificate_life(const char *pem, int64_t *from_ms, int64_t *until_ms);

int uf_authority_check(const char *pem, struct uf_error *err);
int uf_identity_check(const struct uf_identity *identity, struct uf_error *err);
