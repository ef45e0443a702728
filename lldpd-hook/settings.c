#include "lldpd-hook/settings.h"

#include "common/base/log.h"
#include "common/base/text.h"

/* lldpd would take a space after a comma as part of a name. */
static const char *tidy(struct uf_arena *arena, const char *pattern)
{
	return uf_strings_join(arena, uf_strings_split(arena, pattern, ","), ",");
}

/* To lldpd, an interface pattern of exclusions alone excludes everything. */
static const char *admit_the_rest(struct uf_arena *arena, const char *pattern)
{
	struct uf_strings globs = uf_strings_split(arena, pattern, ",");

	UF_EACH (glob, globs)
		if (**glob != '!')
			return pattern;
	return globs.n ? uf_sprintf(arena, "*,%s", pattern) : NULL;
}

static bool set_pattern(lldpctl_atom_t *current, lldpctl_key_t key, const char *what,
			const char *pattern)
{
	const char *old = lldpctl_atom_get_str(current, key);

	if (!uf_or(pattern, NULL) || uf_same(old, pattern))
		return true;
	uf_log(UF_LOG_INFO, "changing lldpd's %s pattern from \"%s\" to \"%s\"", what,
	       uf_or(old, ""), pattern);
	return lldpctl_atom_set_str(current, key, pattern);
}

static bool set_interval(lldpctl_atom_t *current, long seconds)
{
	long old = lldpctl_atom_get_int(current, lldpctl_k_config_tx_interval);

	if (!seconds || old == seconds)
		return true;
	uf_log(UF_LOG_INFO, "changing lldpd's transmit interval from %ld s to %ld s", old, seconds);
	return lldpctl_atom_set_int(current, lldpctl_k_config_tx_interval, seconds);
}

bool uf_settings_given(const struct uf_config *config)
{
	return config->lldpd.tx_interval_s || config->lldpd.management_pattern ||
	       config->lldpd.interfaces;
}

bool uf_settings_apply(lldpctl_atom_t *current, const struct uf_config *config)
{
	struct uf_arena arena = { 0 };
	const char *interfaces = admit_the_rest(&arena, tidy(&arena, config->lldpd.interfaces));
	const char *management = tidy(&arena, config->lldpd.management_pattern);
	bool ok = !arena.failed && set_interval(current, config->lldpd.tx_interval_s) &&
		  set_pattern(current, lldpctl_k_config_mgmt_pattern, "management", management) &&
		  set_pattern(current, lldpctl_k_config_iface_pattern, "interface", interfaces);

	uf_arena_free(&arena);
	return ok;
}
