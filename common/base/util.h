/* Macros that every file may want. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX */

#define UF_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define UF_UNUSED __attribute__((unused))
#define UF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, for comparison functions. */
#define UF_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
