/* Each fact is a string whose first byte says which it is. An empty string ends them. */
#include "lldpd-hook/gnmi/facts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Returns where the fact is, or else where they all end. */
static size_t find(const char *facts, enum uf_fact fact)
{
	size_t at = 0;

	while (facts[at] && facts[at] != (char)('A' + fact))
		at += strlen(facts + at) + 1;
	return at;
}

const char *uf_facts_get(const char *facts, enum uf_fact fact)
{
	const char *found = facts ? facts + find(facts, fact) : "";

	return *found ? found + 1 : NULL;
}

static void remove_fact(char *facts, enum uf_fact fact)
{
	char *found = facts + find(facts, fact);
	const char *rest = *found ? found + strlen(found) + 1 : found;

	memmove(found, rest, find(rest, UF_N_FACTS) + 1);
}

int uf_facts_set(char **facts, enum uf_fact fact, const char *text)
{
	if (*facts)
		remove_fact(*facts, fact);

	size_t end = *facts ? find(*facts, UF_N_FACTS) : 0, size = strlen(text) + 1;

	if (!*text && !end) {
		free(*facts);
		*facts = NULL;
	}
	if (!*text)
		return 0;

	char *longer = realloc(*facts, end + size + 2);

	if (!longer)
		return -ENOMEM;
	longer[end] = 'A' + fact;
	memcpy(longer + end + 1, text, size);
	longer[end + 1 + size] = '\0';
	*facts = longer;
	return 0;
}
