/* What every unit test includes first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Defines a test case, so that it need not name the state argument that it does not use. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Ends the test unless 'condition' holds, in a way that static analysis can follow. */
#define require(condition)                          \
	do {                                        \
		if (!(condition)) {                 \
			fail_msg("%s", #condition); \
			abort();                    \
		}                                   \
	} while (0)

static inline void assert_contains(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}
