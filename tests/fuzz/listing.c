/* The hook's copy of lldpd's table. This file takes the place of liblldpctl, whose own input is a
 * dump of lldpd's structs, and gives the hook any bytes for any key. */
#include "lldpd-hook/listing.h"

#include <utlist.h>

#include "tests/fuzz/fuzz.h"

struct field {
	lldpctl_key_t key;
	const char *bytes;
	size_t size;
};

/* The host, an interface, a neighbour, or an address or TLV. Each is also its own port and chassis,
 * and the list of what is below it. */
struct lldpctl_atom_t {
	struct lldpctl_atom_t *prev, *next, *below;
	struct UF_LIST(struct field) fields;
	bool fails; /* A request for its port or chassis does. */
};

enum { HOST, INTERFACE, NEIGHBOR, ADDRESS, LEVELS };

static const struct word {
	const char *name;
	lldpctl_key_t key;
	int opens; /* The level of the atom that it begins, if it begins one. */
} words[] = {
	{ "interface ", lldpctl_k_interface_name, INTERFACE },
	{ "protocol ", lldpctl_k_port_protocol, NEIGHBOR },
	{ "address ", lldpctl_k_mgmt_ip, ADDRESS },
	{ "chassis-type ", lldpctl_k_chassis_id_subtype, 0 },
	{ "chassis ", lldpctl_k_chassis_id, 0 },
	{ "name ", lldpctl_k_chassis_name, 0 },
	{ "description ", lldpctl_k_chassis_descr, 0 },
	{ "available ", lldpctl_k_chassis_cap_available, 0 },
	{ "enabled ", lldpctl_k_chassis_cap_enabled, 0 },
	{ "port-type ", lldpctl_k_port_id_subtype, 0 },
	{ "port ", lldpctl_k_port_id, 0 },
	{ "port-description ", lldpctl_k_port_descr, 0 },
	{ "ttl ", lldpctl_k_port_ttl, 0 },
	{ "age ", lldpctl_k_port_age, 0 },
	{ "frame ", lldpctl_k_port_dot3_mfs, 0 },
	{ "oui ", lldpctl_k_custom_tlv_oui, ADDRESS },
	{ "subtype ", lldpctl_k_custom_tlv_oui_subtype, 0 },
	{ "info ", lldpctl_k_custom_tlv_oui_info_string, 0 },
};

static long references;

static lldpctl_atom_t *lend(lldpctl_atom_t *atom)
{
	references += atom != NULL;
	return atom;
}

void lldpctl_atom_dec_ref(lldpctl_atom_t *atom)
{
	references -= atom != NULL;
	require(references >= 0);
}

lldpctl_atom_t *lldpctl_get_port(lldpctl_atom_t *port)
{
	return port && !port->fails ? lend(port) : NULL;
}

lldpctl_atom_t *lldpctl_atom_get(lldpctl_atom_t *atom, lldpctl_key_t key UF_UNUSED)
{
	return lldpctl_get_port(atom);
}

lldpctl_atom_t *lldpctl_get_local_chassis(lldpctl_conn_t *conn)
{
	return lldpctl_get_port((lldpctl_atom_t *)conn);
}

lldpctl_atom_t *lldpctl_get_interfaces(lldpctl_conn_t *conn)
{
	return lldpctl_get_local_chassis(conn);
}

lldpctl_atom_t *lldpctl_get_default_port(lldpctl_conn_t *conn)
{
	return lldpctl_get_local_chassis(conn);
}

lldpctl_atom_iter_t *lldpctl_atom_iter(lldpctl_atom_t *atom)
{
	return atom ? (lldpctl_atom_iter_t *)atom->below : NULL;
}

lldpctl_atom_iter_t *lldpctl_atom_iter_next(lldpctl_atom_t *atom UF_UNUSED,
					    lldpctl_atom_iter_t *iter)
{
	return (lldpctl_atom_iter_t *)((lldpctl_atom_t *)iter)->next;
}

lldpctl_atom_t *lldpctl_atom_iter_value(lldpctl_atom_t *atom UF_UNUSED, lldpctl_atom_iter_t *iter)
{
	return lend((lldpctl_atom_t *)iter);
}

static struct field field_of(const lldpctl_atom_t *atom, lldpctl_key_t key)
{
	UF_EACH (field, atom->fields)
		if (field->key == key)
			return *field;
	return (struct field){ 0 };
}

const char *lldpctl_atom_get_str(lldpctl_atom_t *atom, lldpctl_key_t key)
{
	return field_of(atom, key).bytes;
}

/* A copy with no NUL after it, which lasts until the next. */
static uint8_t *buffer;

const uint8_t *lldpctl_atom_get_buffer(lldpctl_atom_t *atom, lldpctl_key_t key, size_t *length)
{
	struct field field = field_of(atom, key);

	if (!field.bytes)
		return NULL;
	free(buffer);
	buffer = malloc(field.size);
	require(buffer);
	*length = field.size;
	return memcpy(buffer, field.bytes, field.size);
}

long lldpctl_atom_get_int(lldpctl_atom_t *atom, lldpctl_key_t key)
{
	const char *text = field_of(atom, key).bytes;

	return text ? (int)strtol(text, NULL, 10) : LLDPCTL_ERR_NOT_EXIST;
}

/* 'open' has the newest atom of each level. */
static void read_line(struct uf_arena *arena, lldpctl_atom_t *open[LEVELS], int *level,
		      const char *line, const char *end)
{
	open[*level]->fails |= uf_same(line, "fails");
	for (const struct word *word = words; word < words + UF_COUNT(words); word++) {
		const char *value = uf_after(line, word->name);

		if (!value || word->opens > *level + 1)
			continue;
		if (word->opens) {
			*level = word->opens;
			open[*level] = UF_NEW(arena, lldpctl_atom_t, 1);
			require(open[*level]);
			DL_APPEND(open[*level - 1]->below, open[*level]);
		}
		UF_APPEND(arena, &open[*level]->fields, { word->key, value, end - value });
	}
}

static void check_heard(const struct uf_heard *heard)
{
	check_text(heard->chassis_id);
	check_text(heard->system_name);
	check_text(heard->system_description);
	check_text(heard->port_id);
	check_text(heard->port_description);
	UF_EACH (address, heard->management_addresses)
		check_text(*address);
}

static void check_listing(struct uf_arena *arena, const struct uf_listing *listing)
{
	struct uf_seen_nic nic = { "ens1", .carrier = true };
	struct uf_report report = { .nics = { .items = &nic, .n = 1 } };

	check_text(listing->chassis_id);
	UF_EACH (port, listing->ports) {
		check_text(port->name);
		require(port->heard.n <= UF_NEIGHBOR_LIMIT + 1);
		UF_EACH (heard, port->heard)
			check_heard(heard);
	}
	nic.neighbor = uf_neighbor_choose(arena, nic.name, uf_listing_heard(listing, nic.name),
					  (struct uf_strings){ 0 }, &report.findings);
	check_report(arena, &report);
}

/* Each line is one of the words and its value, or "fails". The hook asks about ens1 and ens2. */
bool fuzz_listing(struct input *input)
{
	lldpctl_atom_t host = { 0 }, *open[LEVELS] = { &host };
	char *last = input->text + input->size;
	struct uf_listing listing = { 0 };
	int level = HOST;

	for (char *line = input->text, *end; line < last; line = end + 1) {
		end = memchr(line, '\n', last - line) ?: last;
		*end = '\0';
		read_line(&input->arena, open, &level, line, end);
	}

	bool ok = uf_listing_read(&listing, (lldpctl_conn_t *)&host,
				  uf_strings_split(&input->arena, "ens1 ens2", " "));

	assert_int_equal(references, 0);
	if (ok)
		check_listing(&input->arena, &listing);
	ok = ok && uf_listing_heard(&listing, "ens1").n;
	uf_arena_free(&listing.arena);
	free(buffer);
	buffer = NULL;
	return ok;
}
