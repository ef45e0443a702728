/* The shorthand in which schemas are written. */
#pragma once

#include "common/model/schemas.h"

/* Each row is ROW(JSON name, member of struct T, ...), and T is defined before each table. */
#define ROW(json, member, kind, ...)                                                         \
	{                                                                                    \
		.name = json, .offset = offsetof(struct T, member), .type = UF_FIELD_##kind, \
		__VA_ARGS__                                                                  \
	}
#define SCHEMA(...)                                         \
	{                                                   \
		sizeof(struct T), (const struct uf_field[]) \
		{                                           \
			__VA_ARGS__                         \
			{                                   \
				0                           \
			}                                   \
		}                                           \
	}
#define WORDS(...)                     \
	.words = (const char *const[]) \
	{                              \
		__VA_ARGS__, NULL      \
	}
#define ALWAYS .always = true

#define SEVERITIES WORDS("", "info", "warning", "minor", "critical")
