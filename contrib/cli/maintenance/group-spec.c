#include "contrib/cli/maintenance/group-spec.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "common/config/values.h"

/* Tells a label that is called "kind" or "tier" from those terms. No key has a colon. */
#define LABEL_PREFIX "label:"

enum { ENTRY_LIMIT = 1024, HIGHEST_TIER = 255 };

static int read_entries(struct uf_cli *cli, const char *flag, struct uf_strings given,
			struct uf_strings *entries)
{
	if (given.n > ENTRY_LIMIT)
		return uf_cli_misuse(cli,
				     "%s may be given %d times at most: use a glob or a host list",
				     flag, ENTRY_LIMIT);
	UF_EACH (text, given) {
		const char *entry = uf_text_clean(&cli->arena, *text);

		if (!entry || strlen(*text) > UF_TEXT_LIMIT)
			return uf_cli_misuse(cli, "%s takes 1 to %d bytes", flag, UF_TEXT_LIMIT);
		uf_strings_add(&cli->arena, entries, entry);
	}
	return 0;
}

/* A label's value has the rule of a key's name, but may be empty. */
static int read_label(struct uf_cli *cli, const char *key, const char *value,
		      struct uf_pairs *labels)
{
	struct uf_error *err = &cli->err;

	if (uf_check_label_key(key, err) < 0)
		return -EINVAL;
	if (*value && (strchr(value, '/') || uf_check_label_key(value, err) < 0))
		return uf_fail(err, -EINVAL, "no label can have the value '%.80s'", value);
	if (uf_pairs_get(*labels, key))
		return uf_fail(err, -EINVAL, "%s is given twice", key);
	UF_APPEND(&cli->arena, labels, { key, value });
	return 0;
}

static int read_term(struct uf_cli *cli, const char *term, struct uf_device_selector *selector)
{
	const char *sign = strchr(term, '=');
	const char *key = sign ? uf_strndup(&cli->arena, term, sign - term) : NULL;

	if (!key)
		return uf_fail(&cli->err, -EINVAL, "expected KEY=VALUE, not '%.80s'", term);
	if ((uf_same(key, "kind") && selector->kind) || (uf_same(key, "tier") && selector->tier))
		return uf_fail(&cli->err, -EINVAL, "%s is given twice", key);
	if (uf_same(key, "tier"))
		return uf_parse_number(sign + 1, 1, HIGHEST_TIER, &selector->tier, &cli->err) < 0
			       ? uf_wrap(&cli->err, -EINVAL, "tier")
			       : 0;
	if (!uf_same(key, "kind"))
		return read_label(cli, uf_after(key, LABEL_PREFIX) ?: key, sign + 1,
				  &selector->labels);
	if (!uf_same(sign + 1, "switch") && !uf_same(sign + 1, "host"))
		return uf_fail(&cli->err, -EINVAL, "kind is switch or host, not '%.80s'", sign + 1);
	selector->kind = uf_same(sign + 1, "host") ? UF_PEER_HOST : UF_PEER_SWITCH;
	return 0;
}

static bool has_two_parts(const char *entry)
{
	const char *colon = strchr(entry + 1, ':');

	return colon && colon[1];
}

int uf_group_spec_read(struct uf_cli *cli, struct uf_device_group_spec *spec)
{
	int status = read_entries(cli, "--device", cli->flags[UF_FLAG_DEVICE], &spec->devices)
			     ?: read_entries(cli, "--port", cli->flags[UF_FLAG_PORT], &spec->ports);

	if (status)
		return status;
	UF_EACH (entry, spec->ports)
		if (!has_two_parts(*entry))
			return uf_cli_misuse(cli, "--port: '%.80s' is not DEVICE:PORT", *entry);
	UF_EACH (text, cli->flags[UF_FLAG_SELECTOR]) {
		struct uf_strings terms = uf_strings_split(&cli->arena, *text, ",");

		UF_EACH (term, terms)
			if (read_term(cli, *term, &spec->selector) < 0)
				return uf_wrap(&cli->err, UF_EXIT_USAGE, "--selector");
	}
	if (!spec->devices.n && !spec->ports.n && !uf_selector_text(&cli->arena, &spec->selector))
		return uf_cli_misuse(cli, "name its members with --device, --port or --selector");
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

const char *uf_selector_text(struct uf_arena *arena, const struct uf_device_selector *selector)
{
	struct uf_strings terms = { 0 };

	if (selector->kind)
		uf_strings_add(arena, &terms,
			       selector->kind == UF_PEER_HOST ? "kind=host" : "kind=switch");
	if (selector->tier)
		uf_strings_add(arena, &terms, uf_sprintf(arena, "tier=%" PRId64, selector->tier));
	UF_EACH (label, selector->labels) {
		bool clashes = uf_same(label->key, "kind") || uf_same(label->key, "tier");

		uf_strings_add(arena, &terms,
			       uf_sprintf(arena, "%s%s=%s", clashes ? LABEL_PREFIX : "", label->key,
					  uf_or(label->value, "")));
	}
	return terms.n ? uf_strings_join(arena, terms, ",") : NULL;
}
