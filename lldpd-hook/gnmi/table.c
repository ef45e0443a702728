#include "lldpd-hook/gnmi/table.h"

#include <utlist.h>

#include "lldpd-hook/gnmi/spelling.h"

struct neighbor {
	struct neighbor *next;
	uint64_t key;
	char *facts;
};

struct port {
	char *facts;
	struct neighbor *neighbors;
};

/* The steps of a leaf that stand where a rule takes any. NULL where the leaf ends before that. */
struct place {
	const char *port, *neighbor;
	bool keyless; /* A value stands where the members of a port should. */
};

/* A delete fits every rule that lies under it. */
static bool fits(const struct uf_rule *rule, const struct uf_gnmi_leaf *leaf, struct place *place)
{
	const char *rest = rule->path;

	*place = (struct place){ 0 };
	for (size_t i = 0; i < leaf->depth; i++) {
		const char *step = leaf->steps[i];
		size_t length = strcspn(rest, "/");

		if (*rest == '[' || *rest == '*')
			*(place->port ? &place->neighbor : &place->port) = step;
		else if (!length || strncmp(rest, step, length) || step[length])
			return false;
		place->keyless = *rest == '*' && leaf->value && i + 1 == leaf->depth;
		rest += length + (rest[length] == '/');
	}
	return !*rest || !leaf->value;
}

static struct uf_spelt spell(enum uf_fact fact, const char *raw)
{
	switch (fact) {
	case UF_OWN_ID:
	case UF_FAR_ID:
	case UF_FAR_PORT_ID:
		return uf_spell_id(raw);
	case UF_PORT_STATE:
		return uf_spell_state(raw);
	case UF_PORT_SPEED:
		return uf_spell_speed(raw);
	case UF_FAR_DESCRIPTION: /* These are long, and one bit of each is all that we need. */
		return uf_spell_text(uf_names_network_os(uf_spell_text(raw).text) ? "y" : "");
	default:
		return uf_spell_text(raw);
	}
}

static int store(struct uf_gnmi_table *table, char **facts, enum uf_fact fact, const char *text)
{
	if (uf_same(uf_facts_get(*facts, fact), text))
		return 0;
	table->changed = true;
	return uf_facts_set(facts, fact, text);
}

static void free_neighbor(struct neighbor *neighbor)
{
	free(neighbor->facts);
	free(neighbor);
}

static void free_port(void *context)
{
	struct port *port = context;
	struct neighbor *neighbor, *next;

	LL_FOREACH_SAFE (port->neighbors, neighbor, next)
		free_neighbor(neighbor);
	free(port->facts);
	free(port);
}

static void delete_of_neighbors(struct uf_gnmi_table *table, struct port *port, enum uf_fact fact,
				const char *only)
{
	for (struct neighbor **link = &port->neighbors, *neighbor; (neighbor = *link);) {
		if (!only || neighbor->key == uf_text_digest(only))
			store(table, &neighbor->facts, fact, "");
		if (!neighbor->facts) {
			*link = neighbor->next;
			free_neighbor(neighbor);
		} else {
			link = &neighbor->next;
		}
	}
}

static void delete_of_port(struct uf_gnmi_table *table, struct uf_map_entry *entry,
			   enum uf_fact fact, const char *neighbor)
{
	struct port *port = entry->value;

	if (fact >= UF_FAR_ID) {
		delete_of_neighbors(table, port, fact, neighbor);
	} else {
		table->lost_port |= fact == UF_PORT_STATE && uf_facts_get(port->facts, fact);
		store(table, &port->facts, fact, "");
	}
	if (!port->neighbors && !port->facts)
		free_port(uf_map_remove(&table->ports, entry->key));
}

static void delete_fact(struct uf_gnmi_table *table, enum uf_fact fact, struct place place)
{
	struct uf_map_entry *named =
		place.port ? uf_map_find(&table->ports, uf_spell_text(place.port).text) : NULL;

	if (named)
		delete_of_port(table, named, fact, place.neighbor);
	if (place.port || !(table->facts_set & 1U << fact))
		return;
	UF_MAP_EACH (each, &table->ports)
		delete_of_port(table, each, fact, NULL);
	table->facts_set &= ~(1U << fact);
}

static int set_of_neighbor(struct uf_gnmi_table *table, struct port *port, enum uf_fact fact,
			   const char *name, const char *text)
{
	uint64_t key = name ? uf_text_digest(name) : 0;
	struct neighbor *neighbor = port->neighbors;
	size_t others = 0;

	for (; neighbor && neighbor->key != key; neighbor = neighbor->next)
		others++;
	if (!neighbor && others >= UF_PORT_NEIGHBOR_LIMIT)
		return 0;
	if (!neighbor) {
		neighbor = calloc(1, sizeof(*neighbor));
		if (!neighbor)
			return -ENOMEM;
		neighbor->key = key;
		LL_PREPEND(port->neighbors, neighbor);
	}
	return store(table, &neighbor->facts, fact, text);
}

static int set_of_port(struct uf_gnmi_table *table, enum uf_fact fact, struct place place,
		       const char *text)
{
	struct uf_spelt name = uf_spell_text(uf_or(place.port, ""));
	struct port *port = uf_map_get(&table->ports, name.text);

	if (!port && !uf_is_fabric_port(table->dialect, name.text))
		return 0;
	if (!port && uf_map_count(&table->ports) >= UF_PORT_LIMIT)
		return -EFBIG;
	if (!port && !(port = uf_map_make(&table->ports, name.text, sizeof(*port))))
		return -ENOMEM;
	return fact >= UF_FAR_ID ? set_of_neighbor(table, port, fact, place.neighbor, text)
				 : store(table, &port->facts, fact, text);
}

/* A switch's own facts are only ever replaced: SONiC deletes them before it writes them again. */
static int set_fact(struct uf_gnmi_table *table, enum uf_fact fact, struct place place,
		    const char *raw)
{
	struct uf_spelt spelt = spell(fact, raw);

	table->facts_set |= 1U << fact;
	if (!uf_is_own_fact(fact))
		return set_of_port(table, fact, place, spelt.text);
	table->repeated_id |=
		fact == UF_OWN_ID && uf_facts_get(table->own, fact) && uf_map_count(&table->ports);
	return *spelt.text ? store(table, &table->own, fact, spelt.text) : 0;
}

int uf_gnmi_table_read(void *context, const struct uf_gnmi_leaf *leaf, struct uf_error *err)
{
	struct uf_gnmi_table *table = context;
	struct place place;
	int rc = 0;

	if (leaf->empty && !table->dialect->empty_deletes)
		return 0;
	for (const struct uf_rule *rule = table->dialect->rules; !rc && rule->path; rule++) {
		bool fitting = fits(rule, leaf, &place);

		table->keyless |= place.keyless;
		if (!fitting)
			continue;
		if (leaf->value)
			rc = set_fact(table, rule->fact, place, leaf->value);
		else if (!uf_is_own_fact(rule->fact))
			delete_fact(table, rule->fact, place);
	}
	if (rc == -EFBIG)
		return uf_fail(err, rc, "it has more ports than the limit of 1,024");
	return rc < 0 ? uf_no_memory(err) : 0;
}

/* A NIC's firmware speaks beside its host, and has no name. Between equals the ID decides, since
 * the order of arrival would differ after a restart. */
static bool is_better(const char *facts, const char *than)
{
	int order = UF_ORDER(!uf_facts_get(facts, UF_FAR_NAME), !uf_facts_get(than, UF_FAR_NAME));

	for (enum uf_fact fact = UF_FAR_ID; !order && fact < UF_N_FACTS; fact++)
		order = uf_text_compare(uf_facts_get(facts, fact), uf_facts_get(than, fact));
	return order < 0;
}

static const char *best_neighbor(const struct port *port)
{
	const struct neighbor *each;
	const char *best = NULL;

	LL_FOREACH (port->neighbors, each)
		if (uf_facts_get(each->facts, UF_FAR_ID) && (!best || is_better(each->facts, best)))
			best = each->facts;
	return best;
}

static struct uf_seen_port describe(struct uf_arena *arena, const char *name,
				    const struct port *port)
{
	const char *far = best_neighbor(port);
	const char *state = uf_facts_get(port->facts, UF_PORT_STATE);

	return (struct uf_seen_port){
		.name = uf_strdup(arena, name),
		.alias = uf_strdup(arena, uf_facts_get(port->facts, UF_PORT_ALIAS)),
		.speed = uf_strdup(arena, uf_facts_get(port->facts, UF_PORT_SPEED)),
		.state = !state			? 0
			 : uf_same(state, "up") ? UF_UP
						: UF_DOWN,
		.id = uf_strdup(arena, uf_facts_get(far, UF_FAR_ID)),
		.sys_name = uf_strdup(arena, uf_facts_get(far, UF_FAR_NAME)),
		.port_id = uf_strdup(arena, uf_facts_get(far, UF_FAR_PORT_ID)),
		.port_description = uf_strdup(arena, uf_facts_get(far, UF_FAR_PORT_DESCRIPTION)),
		.runs_network_os = uf_facts_get(far, UF_FAR_DESCRIPTION),
	};
}

static int compare_ports(const void *a, const void *b)
{
	return uf_text_compare_natural(((const struct uf_seen_port *)a)->name,
				       ((const struct uf_seen_port *)b)->name);
}

struct uf_sighting *uf_gnmi_table_sighting(const struct uf_gnmi_table *table)
{
	struct uf_sighting *sighting = uf_sighting_new(NULL);

	if (!sighting)
		return NULL;

	struct uf_arena *arena = &sighting->arena;

	sighting->id = uf_strdup(arena, uf_facts_get(table->own, UF_OWN_ID));
	sighting->name = uf_strdup(arena, uf_facts_get(table->own, UF_OWN_NAME));
	sighting->description = uf_strdup(arena, uf_facts_get(table->own, UF_OWN_DESCRIPTION));
	UF_RESERVE(arena, &sighting->ports, uf_map_count(&table->ports));
	UF_MAP_EACH (each, &table->ports)
		UF_APPEND(arena, &sighting->ports, describe(arena, each->key, each->value));
	UF_SORT(sighting->ports, compare_ports);
	if (!arena->failed)
		return sighting;
	uf_sighting_free(sighting);
	return NULL;
}

void uf_gnmi_table_clear(struct uf_gnmi_table *table)
{
	uf_map_clear(&table->ports, free_port);
	free(table->own);
	*table = (struct uf_gnmi_table){ .dialect = table->dialect };
}
