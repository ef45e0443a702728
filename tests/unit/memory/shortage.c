#include "tests/unit/memory/shortage.h"

#include <errno.h>

static struct {
	long failing; /* Which allocation of a stretch, from 1. 0: none. */
	bool lasting, leaky;
	long count;
	bool armed, spared, struck, ever_struck;
	long blocks; /* Allocated and not freed. */
} shortage;

/* These run before the sanitizers are ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define EXPORTED EARLY __attribute__((visibility("default")))

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define REAL(name) __interceptor_##name
enum { COUNTS_BLOCKS = false }; /* It finds leaks itself, and says where. */
#else
#define REAL(name) __libc_##name
enum { COUNTS_BLOCKS = true };
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *REAL(malloc)(size_t size), *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void REAL(free)(void *block);

EARLY static bool fails(void)
{
	if (!shortage.armed || shortage.spared || ++shortage.count < shortage.failing ||
	    (shortage.struck && !shortage.lasting))
		return false;
	shortage.struck = shortage.ever_struck = true;
	errno = ENOMEM;
	return true;
}

EARLY static void *counted(void *block)
{
	shortage.blocks += block != NULL;
	return block;
}

EXPORTED void *malloc(size_t size)
{
	return fails() ? NULL : counted(REAL(malloc)(size));
}

EXPORTED void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : counted(REAL(calloc)(count, size));
}

EXPORTED void *realloc(void *block, size_t size)
{
	if (!block)
		return malloc(size);
	return fails() ? NULL : REAL(realloc)(block, size);
}

/* The sanitizer's own would not come here. */
EXPORTED char *strdup(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = malloc(size);

	return copy ? memcpy(copy, text, size) : NULL;
}

EXPORTED void free(void *block)
{
	shortage.blocks -= block != NULL;
	REAL(free)(block);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

static bool leaks(void (*attempt)(void *), void *context)
{
	long before = shortage.blocks;

	attempt(context);
	return COUNTS_BLOCKS && !shortage.leaky && shortage.blocks > before;
}

/* Returns whether an allocation failed. */
static bool try(void (*attempt)(void *), void *context, long failing, bool lasting)
{
	shortage.failing = failing;
	shortage.lasting = lasting;
	shortage.ever_struck = false;
	/* What a library keeps for good, it allocates only the first time. */
	for (int round = 0; leaks(attempt, context); round++)
		if (round)
			fail_msg("not all memory was freed");
	return shortage.ever_struck;
}

void shortage_try_every(long stride, void (*attempt)(void *context), void *context)
{
	long tried = 0;

	try(attempt, context, 0, false);
	for (; try(attempt, context, 1 + tried * stride, false); tried++)
		if (tried % 4 == 0)
			try(attempt, context, 1 + tried * stride, true);
	shortage.failing = 0;
	require(tried);
	print_message("%ld allocations failed in turn\n", tried);
}

void shortage_try_leaky(void (*attempt)(void *context), void *context)
{
#ifdef __SANITIZE_ADDRESS__
	__lsan_disable();
#endif
	shortage.leaky = true;
	shortage_try_each(attempt, context);
	shortage.leaky = false;
#ifdef __SANITIZE_ADDRESS__
	__lsan_enable();
#endif
}

void shortage_begin(void)
{
	shortage.count = 0;
	shortage.struck = shortage.spared = false;
	shortage.armed = shortage.failing;
}

bool shortage_end(void)
{
	shortage.armed = false;
	return shortage.struck;
}

bool shortage_struck(void)
{
	return shortage.struck;
}

bool shortage_lasts(void)
{
	return shortage.lasting;
}

void shortage_spare(bool spared)
{
	shortage.spared = spared;
}

int shortage_report(void **state UF_UNUSED)
{
	shortage_end();
	if (shortage.failing)
		print_error("allocation %ld was to fail%s\n", shortage.failing,
			    shortage.lasting ? ", and all after it" : "");
	shortage.failing = 0;
	return 0;
}
