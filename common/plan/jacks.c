#include "common/plan/jacks.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/snapshot/pairing.h"

struct key {
	char text[2 * (UF_TEXT_LIMIT + 1)];
};

/* Our CSV has an apostrophe before what a spreadsheet would run, and some spreadsheets drop it. */
static const char *skip_guard(const char *text)
{
	return text[0] == '\'' && text[1] && strchr("=+-@", text[1]) ? text + 1 : text;
}

static struct key fold(const char *text)
{
	struct key key;
	size_t n = 0;

	for (; *text && n < UF_TEXT_LIMIT; text++)
		key.text[n++] = tolower((unsigned char)*(text = skip_guard(text)));
	key.text[n] = '\0';
	return key;
}

static struct key within(const char *fabric, const char *name)
{
	struct key key = fold(fabric);
	size_t n = strlen(key.text);

	snprintf(key.text + n, sizeof(key.text) - n, "\n%.*s", UF_TEXT_LIMIT, fold(name).text);
	return key;
}

/* As a FabricNode would be called, less the domain. An address has none. */
static struct key shorten(const char *name)
{
	struct key key = fold(name);

	if (key.text[strspn(key.text, "0123456789.")])
		key.text[strcspn(key.text, ".")] = '\0';
	for (char *at = key.text; (at = strchr(at, '_'));)
		*at = '-';
	return key;
}

static void add(struct uf_arena *arena, struct uf_map *map, struct key key, struct uf_jack *jack)
{
	struct uf_jack_set *set = uf_map_get(map, key.text);

	if (!*key.text)
		return;
	if (!set && (set = UF_NEW(arena, struct uf_jack_set, 1)))
		uf_map_set(arena, map, key.text, set);
	if (!set || (set->jacks.n && set->jacks.items[set->jacks.n - 1] == jack))
		return;
	if (set->jacks.n) {
		const struct uf_cable_end *first = set->jacks.items[0]->end;

		set->ambiguous |=
			first->at != jack->end->at || !uf_same(first->device, jack->end->device);
		set->several_ids |= !uf_same(first->id, jack->end->id);
	}
	UF_APPEND(arena, &set->jacks, jack);
}

static void index_jack(struct uf_arena *arena, struct uf_jacks *jacks, struct uf_jack *jack)
{
	const struct uf_cable_end *end = jack->end;
	const struct uf_switch *endpoint = end->at ? end->at->endpoint : NULL;
	const char *name = uf_or(end->device, "");

	add(arena, &jacks->by_name, fold(name), jack);
	add(arena, &jacks->by_name, fold(uf_or(end->id, "")), jack);
	add(arena, &jacks->by_name, within(jack->cable->fabric, name), jack);
	add(arena, &jacks->by_nickname, shorten(name), jack);
	if (endpoint) {
		add(arena, &jacks->by_nickname, fold(endpoint->meta.name), jack);
		add(arena, &jacks->by_nickname, fold(uf_or(endpoint->status.description, "")),
		    jack);
	}
	if (jack->host)
		add(arena, &jacks->by_nickname, fold(uf_or(jack->host->verdict.node_name, "")),
		    jack);
}

struct uf_jacks uf_jacks_index(struct uf_arena *arena, const struct uf_plan_site *site)
{
	struct uf_jacks jacks = { .all = UF_NEW(arena, struct uf_jack,
						2 * site->cabling->cables.n) };

	if (!jacks.all)
		return jacks;
	UF_EACH (cable, site->cabling->cables) {
		struct uf_jack *a = &jacks.all[jacks.n++], *b = &jacks.all[jacks.n++];

		*a = (struct uf_jack){ *cable, &(*cable)->a, .far = b };
		*b = (struct uf_jack){ *cable, &(*cable)->b, .far = a };
		b->nic = uf_cable_nic(site->hosts, *cable, &b->host);
		index_jack(arena, &jacks, a);
		index_jack(arena, &jacks, b);
	}
	return jacks;
}

void uf_jacks_clear(struct uf_jacks *jacks)
{
	uf_map_clear(&jacks->by_name, NULL);
	uf_map_clear(&jacks->by_nickname, NULL);
}

static const struct uf_jack_set *find(const struct uf_jacks *jacks, const char *name)
{
	const struct uf_jack_set *set = uf_map_get(&jacks->by_name, fold(name).text);
	uint64_t guid;

	set = set ?: uf_map_get(&jacks->by_nickname, fold(name).text);
	if (!set && uf_guid_parse(name, &guid))
		set = uf_map_get(&jacks->by_name, uf_guid_text(guid).text);
	if (set)
		return set;
	/* A full name fits a short one, but not one in another domain. */
	set = uf_map_get(&jacks->by_nickname, shorten(name).text);
	return set && set->jacks.n && strchr(name, '.') &&
			       strchr(set->jacks.items[0]->end->device, '.')
		       ? NULL
		       : set;
}

const struct uf_jack_set *uf_jacks_find(const struct uf_jacks *jacks, const char *fabric,
					struct uf_end end)
{
	const struct uf_jack_set *set = find(jacks, end.device), *narrower;

	if (!set || !set->ambiguous)
		return set;
	narrower = end.id ? find(jacks, end.id) : NULL;
	if (!narrower && fabric)
		narrower = uf_map_get(&jacks->by_name, within(fabric, end.device).text);
	return narrower ?: set;
}

long uf_port_number(const char *port)
{
	char *rest;

	if (!strncasecmp(port, "port", strlen("port")))
		port += strlen("port");
	else if (tolower((unsigned char)*port) == 'p')
		port++;
	port += strspn(port, " #");
	if (!isdigit((unsigned char)*port))
		return -1;

	long number = strtol(port, &rest, 10);

	if (*rest == '.' || *rest == ',')
		rest += 1 + strspn(rest + 1, "0");
	return *rest ? -1 : number;
}

static bool is_called(const char *name, const char *port)
{
	if (!name)
		return false;
	for (; *name && *port; name++, port++)
		if (tolower((unsigned char)*(name = skip_guard(name))) !=
		    tolower((unsigned char)*(port = skip_guard(port))))
			return false;
	return *name == *port;
}

static bool nic_answers_to(const struct uf_jack *jack, const char *port)
{
	const struct uf_nic *nic = jack->nic;

	if (is_called(nic->rdma_device, port) || is_called(nic->guid, port))
		return true;
	UF_EACH (adapter, jack->host->facts.adapters)
		UF_EACH (interface, adapter->interfaces)
			if (nic->guid && uf_same(adapter->guid, nic->guid) &&
			    is_called(*interface, port))
				return true;
	return false;
}

bool uf_jack_answers_to(const struct uf_jack_set *set, const struct uf_jack *jack, const char *port)
{
	const char *name = uf_or(jack->end->port, "");

	if (!port || is_called(name, port) || (jack->nic && nic_answers_to(jack, port)))
		return true;
	/* A NIC may hear another name than the switch has for that port. */
	if (jack->far->nic && is_called(jack->far->nic->neighbor.port, port))
		return true;

	long number = uf_port_number(port);

	if (number < 0)
		return false;
	if (*name && !name[strspn(name, "0123456789")])
		return uf_port_number(name) == number;
	if (jack->end->at || set->several_ids || uf_same(jack->cable->fabric, UF_ETHERNET))
		return false;

	/* An InfiniBand NIC's name ends in its port's number, unless that is 1. */
	const char *colon = strrchr(name, ':');

	return (colon ? uf_port_number(colon + 1) : 1) == number;
}
