/* Makes allocations fail. A program that links this has its own malloc(), calloc() and realloc(),
 * so those of cJSON, libyaml, libcurl and the C library fail too. One thread may run at a time. */
#pragma once

#include "tests/unit/unit.h"

#include "common/base/util.h"

/* Calls 'attempt' with enough memory, and then once for each allocation that it makes between
 * shortage_begin() and shortage_end(), with that one failing. For every fourth, a further call has
 * all fail from there on. An attempt may have several such stretches, each of which counts from its
 * own start. An attempt that leaks fails the test. */
#define shortage_try_each(attempt, context) shortage_try_every(1, attempt, context)

/* The same for one allocation in 'stride'. */
void shortage_try_every(long stride, void (*attempt)(void *context), void *context);

/* The same for a library that itself leaks when an allocation fails. */
void shortage_try_leaky(void (*attempt)(void *context), void *context);

void shortage_begin(void);

/* Memory is back. Returns whether an allocation has failed since shortage_begin(). */
bool shortage_end(void);

bool shortage_struck(void);
bool shortage_lasts(void);

/* While 'spared', allocations are the test's own: they neither count nor fail. */
void shortage_spare(bool spared);

/* A teardown, which names the allocation if the test failed. */
int shortage_report(void **state);
#define shortage_test(name) cmocka_unit_test_teardown(name, shortage_report)
