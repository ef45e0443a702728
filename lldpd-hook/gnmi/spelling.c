#include "lldpd-hook/gnmi/spelling.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct uf_spelt uf_spell_text(const char *raw)
{
	struct uf_spelt spelt;

	uf_text_clean_into(spelt.text, sizeof(spelt.text), raw, SIZE_MAX);
	return spelt;
}

/* Sets the 12 'digits' if 'text' is a MAC address in any of its usual forms. */
static bool read_mac(const char *text, char *digits)
{
	static const char *const forms[] = { "xx:xx:xx:xx:xx:xx", "xx-xx-xx-xx-xx-xx",
					     "xx xx xx xx xx xx", "xxxx.xxxx.xxxx",
					     "xxxx-xxxx-xxxx" };

	for (size_t i = 0; i < UF_COUNT(forms); i++) {
		const char *form = forms[i], *at = text;
		size_t n = 0;

		for (; *form && (*form == 'x' ? isxdigit((unsigned char)*at) : *at == *form); at++)
			if (*form++ == 'x')
				digits[n++] = tolower((unsigned char)*at);
		if (!*form && !*at)
			return true;
	}
	return false;
}

struct uf_spelt uf_spell_id(const char *raw)
{
	struct uf_spelt spelt = uf_spell_text(raw);
	bool printable = true;
	char mac[12];

	for (const char *at = raw; *at; at++)
		printable &= *at >= ' ' && *at <= '~';
	if (read_mac(spelt.text, mac))
		snprintf(spelt.text, sizeof(spelt.text), "%.2s:%.2s:%.2s:%.2s:%.2s:%.2s", mac,
			 mac + 2, mac + 4, mac + 6, mac + 8, mac + 10);
	else if (!printable) /* Cleaning would make two such IDs equal. */
		for (size_t i = 0; raw[i] && i < sizeof(spelt.text) / 2 - 1; i++)
			snprintf(spelt.text + 2 * i, 3, "%02x", (unsigned char)raw[i]);
	return spelt;
}

static const char *without_module(const char *identity)
{
	const char *colon = strrchr(identity, ':');

	return colon ? colon + 1 : identity;
}

static double megabits_of(const char *raw)
{
	const char *identity = without_module(raw);
	char *unit;
	double number = strtod(uf_after(identity, "SPEED_") ?: identity, &unit);

	return number * (*unit == 'T' ? 1e6 : *unit == 'G' ? 1e3 : 1);
}

uint32_t uf_speed_megabits(const char *speed)
{
	double megabits = megabits_of(uf_or(speed, ""));

	return megabits >= 1 && megabits < 1e8 ? lround(megabits) : 0;
}

struct uf_spelt uf_spell_speed(const char *raw)
{
	double megabits = megabits_of(raw);
	struct uf_spelt spelt = { "" };

	if (megabits >= 1000 && megabits < 1e8)
		snprintf(spelt.text, sizeof(spelt.text), "%gG", megabits / 1000);
	else if (megabits >= 1 && megabits < 1000)
		snprintf(spelt.text, sizeof(spelt.text), "%gM", megabits);
	return spelt;
}

struct uf_spelt uf_spell_state(const char *raw)
{
	const char *state = without_module(raw);

	if (!*state || !strcasecmp(state, "unknown"))
		return (struct uf_spelt){ "" };
	return uf_spell_text(strcasecmp(state, "up") ? "down" : "up");
}

bool uf_is_opaque_port_id(const char *id)
{
	char mac[12];

	return !id || !id[strspn(id, "0123456789")] || read_mac(id, mac);
}

static bool fits(const char *text, int flags, const char *const *globs)
{
	for (; text && *globs; globs++)
		if (!fnmatch(*globs, text, flags))
			return true;
	return false;
}
#define FITS(text, flags, ...) fits(text, flags, (const char *const[]){ __VA_ARGS__, NULL })

struct uf_spelt uf_spell_part_name(const char *label, const char *raw)
{
	char labelled[UF_TEXT_LIMIT + 1];

	if (!label)
		return uf_spell_text(raw);
	snprintf(labelled, sizeof(labelled), "%s %s", label, raw);
	return uf_spell_text(labelled);
}

/* One that is starting or being upgraded has not failed. */
enum uf_part_state uf_spell_part_state(const char *raw)
{
	const char *state = without_module(raw);

	if (FITS(state, FNM_CASEFOLD, "true", "up", "active"))
		return UF_PART_WORKS;
	if (FITS(state, FNM_CASEFOLD, "false", "down", "failed", "degraded", "inactive",
		 "disabled"))
		return UF_PART_HAS_FAILED;
	return strcasecmp(state, "empty") ? UF_PART_IS_UNKNOWN : UF_PART_IS_ABSENT;
}

enum uf_shelf uf_shelf_of_part(const char *type, const char *name)
{
	const char *kind = type ? without_module(type) : name;

	if (FITS(kind, FNM_CASEFOLD, "transceiver*", "swp[0-9]*", "ethernet[0-9]*"))
		return UF_OF_PORTS;
	if (FITS(kind, FNM_CASEFOLD, "*temp*", "*sensor*", "*controller*"))
		return UF_OF_THERMOMETERS;
	if (FITS(kind, FNM_CASEFOLD, "*fan*"))
		return UF_OF_FANS;
	return FITS(kind, FNM_CASEFOLD, "psu*", "power*supply*") ? UF_OF_SUPPLIES
								 : UF_OF_THERMOMETERS;
}

bool uf_is_management_port(const char *name)
{
	return FITS(name, 0, "eth[0-9]", "em[0-9]", "me[0-9]", "fxp[0-9]", "vme") ||
	       FITS(name, FNM_CASEFOLD, "*mgmt*", "management*", "ma[0-9]*", "meth[0-9]*");
}

bool uf_is_logical_port(const char *name)
{
	return FITS(name, FNM_CASEFOLD, "*.*", "lo", "lo[0-9]*", "loopback*", "null*",
		    "system[0-9]", "cpu*", "vlan*", "irb*", "br[0-9_i-]*", "vxlan*", "vni*",
		    "tunnel*", "bond*", "lag[0-9]*", "ae[0-9]*", "po[0-9]*", "portchannel*",
		    "port-channel*", "bundle-*", "ethernet-bp*", "ethernet-ib*", "ethernet-rec*");
}

/* No server's interface is named so by its operating system. */
bool uf_is_named_like_switch_port(const char *name)
{
	return FITS(name, 0, "Ethernet[0-9]*", "Eth[0-9]*/[0-9]*", "swp[0-9]*", "etp[0-9]*",
		    "ethernet-[0-9]*/[0-9]*", "ethernet[0-9]*/[0-9]*", "[egx][et]-[0-9]*/[0-9]*",
		    "*Gig*E*[0-9]/[0-9]*", "[0-9]*GE[0-9]*/[0-9]*");
}

bool uf_names_network_os(const char *description)
{
	return FITS(description, 0, "*SONiC*", "*JUNOS*", "*NX-OS*", "*Networking OS10*",
		    "*Fabric OS10*") ||
	       FITS(description, FNM_CASEFOLD, "*cloudnix*", "*cumulus linux*", "*arista networks*",
		    "*srlinux*", "*sr linux*", "*juniper networks*", "*cisco ios*", "*onyx*",
		    "*mlnx-os*", "*comware*", "*versatile routing platform*", "*arubaos*",
		    "*extremexos*", "*fboss*", "*ocnos*", "*picos*");
}
