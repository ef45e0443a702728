/* Errors as text. The function that knows the cause writes it, callers add the place, and only the
 * outermost logs or prints. Functions that take a 'struct uf_error' return 0 or a negative errno.
 */
#pragma once

#include <errno.h>

#include "common/base/util.h"

/* Fixed in size, so that reporting ENOMEM needs no memory. */
struct uf_error {
	char text[512];
};

void uf_error_set(struct uf_error *err, const char *format, ...) UF_PRINTF(2, 3);
void uf_error_prefix(struct uf_error *err, const char *format, ...) UF_PRINTF(2, 3);

/* Both yield 'code'. uf_fail() sets the text, and uf_wrap() puts "CONTEXT: " before it. Control
 * characters and invalid UTF-8 are replaced, so that input can be quoted. They are macros so that
 * the compiler sees the result. They leave errno as it was. */
#define uf_fail(err, code, ...) (uf_error_set(err, __VA_ARGS__), (code))
#define uf_wrap(err, code, ...) (uf_error_prefix(err, __VA_ARGS__), (code))
#define uf_no_memory(err) uf_fail(err, -ENOMEM, "out of memory")
