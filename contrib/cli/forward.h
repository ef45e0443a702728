/* For a file that defines a library's functions as calls through pointers, so that the linker finds
 * no need for that library. The compiler holds each definition to the library's own header.
 *
 * The file lists rows of X(result, name, (parameters), (arguments)). It keeps the pointers in a
 * struct called 'real', and the first thing that could not be found in an error called 'failure'.
 */
#pragma once

#include <dlfcn.h>

#include "common/base/error.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UF_POINTER(result, name, parameters, arguments) typeof(name) *name;
#define UF_BIND(result, name, parameters, arguments) \
	real.name = library ? uf_found(dlsym(library, #name), &failure) : NULL;
#define UF_FORWARD(result, name, parameters, arguments) \
	result name parameters                          \
	{                                               \
		return real.name arguments;             \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

/* Passes on the result of dlopen() or dlsym(), and notes the first that is NULL. */
static inline void *uf_found(void *found, struct uf_error *failure)
{
	if (!found && !*failure->text)
		uf_error_set(failure, "%s", dlerror());
	return found;
}
