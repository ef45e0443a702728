#include "common/alarms/wording.h"

#include <inttypes.h>

#include "common/base/abridge.h"
#include "common/base/text.h"
#include "common/model/names.h"

enum { MOST_NAMED = 5, DIGEST_DIGITS = 8 };

const char *uf_wire_text(struct uf_arena *arena, const struct uf_wire *wire)
{
	return uf_sprintf(arena, "%s to %s", uf_end_text(arena, &wire->ends[0]),
			  uf_end_text(arena, &wire->ends[1]))
		       ?: "";
}

const char *uf_some_names(struct uf_arena *arena, struct uf_strings names, size_t total)
{
	return uf_abridge(arena, names, MOST_NAMED, total);
}

struct uf_strings uf_switch_hosts(struct uf_arena *arena, const struct uf_witness *device,
				  bool compute_only)
{
	struct uf_strings hosts = { 0 };

	for (const struct uf_tie *tie = device->hearers; tie; tie = tie->next)
		if (tie->nic && (!compute_only || uf_tie_computes(tie)))
			uf_strings_add(arena, &hosts, tie->near->key);
	uf_strings_make_set(&hosts);
	return hosts;
}

const char *uf_dead_switch_text(struct uf_arena *arena, const struct uf_witness *device)
{
	struct uf_strings hosts = uf_switch_hosts(arena, device, false);
	const char *name = uf_witness_name(device);

	if (!hosts.n)
		return uf_sprintf(arena, "Switch %s is down", name) ?: "";
	return uf_sprintf(arena, "Switch %s is down, with %zu host%s on it: %s", name, hosts.n,
			  hosts.n == 1 ? "" : "s", uf_some_names(arena, hosts, hosts.n))
		       ?: "";
}

struct slug {
	char text[UF_LABEL_LIMIT - DIGEST_DIGITS];
	size_t n;
};

static void add_letter(struct slug *slug, char letter)
{
	bool needless = letter == '-' && (!slug->n || slug->text[slug->n - 1] == '-');

	if (!needless && slug->n < sizeof(slug->text))
		slug->text[slug->n++] = letter;
}

static void add_words(struct slug *slug, const char *words, bool camel)
{
	for (const char *c = uf_or(words, ""); *c; c++) {
		bool upper = *c >= 'A' && *c <= 'Z';
		bool plain = (*c >= 'a' && *c <= 'z') || (*c >= '0' && *c <= '9');

		if (upper ? camel : !plain)
			add_letter(slug, '-');
		if (upper || plain)
			add_letter(slug, (char)(upper ? *c - 'A' + 'a' : *c));
	}
	add_letter(slug, '-');
}

const char *uf_alarm_name(struct uf_arena *arena, const char *rule, const struct uf_end *end)
{
	const char *exact =
		uf_sprintf(arena, "%s\n%s\n%s", rule, uf_or(end->id, uf_or(end->device, "")),
			   uf_or(end->port, ""));
	struct slug slug = { .n = 0 };

	add_words(&slug, rule, true);
	add_words(&slug, uf_or(end->device, end->id), false);
	add_words(&slug, end->port, false);
	return uf_sprintf(arena, "%.*s%08" PRIx64, (int)slug.n, slug.text,
			  uf_text_digest(exact ?: "") >> 32)
		       ?: "";
}
