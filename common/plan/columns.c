#include "common/plan/columns.h"

#include <ctype.h>
#include <string.h>

#include "common/base/text.h"
#include "common/plan/plan.h"

enum meaning {
	END_A = 1 << 0,
	END_B = 1 << 1,
	NUMBERED = 1 << 2, /* It names an end only beside another word. */
	DEVICE = 1 << 3,
	SWITCH = 1 << 4,
	HOST = 1 << 5,
	NAME = 1 << 6,
	PORT = 1 << 7,
	NIC = 1 << 8,
	ID = 1 << 9,
	NUMBER = 1 << 10,
	FABRIC = 1 << 11,
	STATE = 1 << 12,
	FILLER = 1 << 13,
};

/* A title is made of these, in any order, or its column is ignored. */
static const struct {
	const char *words;
	unsigned meaning;
} vocabulary[] = {
	{ "a source src from local near", END_A },
	{ "b z destination dest dst to target remote peer far neighbor neighbour", END_B },
	{ "1", END_A | NUMBERED },
	{ "2", END_B | NUMBERED },
	{ "device node system", DEVICE },
	{ "switch leaf", SWITCH },
	{ "host server", HOST },
	{ "name", NAME },
	{ "port interface termination", PORT },
	{ "nic hca adapter", NIC },
	{ "id guid", ID },
	{ "number no", NUMBER },
	{ "fabric", FABRIC },
	{ "state", STATE },
	{ "side end", FILLER },
};

enum { NO_END = -1, NO_ROLE = UF_N_COLUMN_ROLES };

struct title {
	unsigned meaning;
	int role, end;
};

/* Returns the meaning of the words that 'text' can be split into, or 0. */
static unsigned split(const char *text, int words_left)
{
	for (size_t i = 0; words_left && i < UF_COUNT(vocabulary); i++)
		for (const char *word = vocabulary[i].words; *word; word += *word == ' ') {
			size_t length = strcspn(word, " ");

			if (!strncmp(text, word, length)) {
				unsigned rest = text[length] ? split(text + length, words_left - 1)
							     : FILLER;

				if (rest)
					return vocabulary[i].meaning | rest;
			}
			word += length;
		}
	return 0;
}

static int role_of(unsigned meaning)
{
	bool of_end = meaning & (END_A | END_B), of_device = meaning & (DEVICE | SWITCH | HOST);

	if (meaning & (FABRIC | STATE))
		return meaning & ~(FABRIC | STATE | NAME | FILLER) ? NO_ROLE
		       : meaning & FABRIC			   ? UF_COLUMN_FABRIC
								   : UF_COLUMN_STATE;
	if (meaning & ID)
		return meaning & (PORT | NIC) || !(of_end || of_device) ? NO_ROLE : UF_COLUMN_ID;
	if (meaning & (PORT | NIC))
		return UF_COLUMN_PORT;
	if (meaning & NUMBER)
		return NO_ROLE;
	return of_device || meaning & NAME || (of_end && !(meaning & NUMBERED)) ? UF_COLUMN_DEVICE
										: NO_ROLE;
}

static struct title read_title(const char *text)
{
	char letters[32];
	size_t n = 0;

	for (; *text && n + 1 < sizeof(letters); text++)
		if (isalnum((unsigned char)*text) || *text & 0x80)
			letters[n++] = tolower((unsigned char)*text);
	letters[n] = '\0';

	unsigned meaning = split(letters, 4);
	bool a = meaning & END_A, b = meaning & END_B;

	return (struct title){ meaning, a && b ? NO_ROLE : role_of(meaning),
			       a   ? 0
			       : b ? 1
				   : NO_END };
}

/* Devices whose titles name no end take the ends that are left, in order. A bare "Name" does so
 * only if it is needed, since it may be the cable's. */
static void place_devices(struct title *titles, size_t n)
{
	bool taken[2] = { false, false };

	for (size_t i = 0; i < n; i++)
		if (titles[i].role == UF_COLUMN_DEVICE && titles[i].end != NO_END)
			taken[titles[i].end] = true;
	for (int bare = 0; bare < 2; bare++) {
		bool needed = !taken[0] || !taken[1];

		for (struct title *title = titles; title < titles + n; title++) {
			if (title->role != UF_COLUMN_DEVICE || title->end != NO_END ||
			    bare == !!(title->meaning & (DEVICE | SWITCH | HOST)))
				continue;
			if (bare && !needed)
				title->role = NO_ROLE;
			else
				taken[title->end = taken[0]] = true;
		}
	}
}

/* A port or an ID is of the device that its title names, or else of the one to its left. */
static int owner_of(const struct title *titles, size_t n, size_t index)
{
	unsigned meaning = titles[index].meaning;
	unsigned sort = meaning & (SWITCH | HOST) ?: meaning & NIC ? HOST : 0;
	int left = NO_END, named = NO_END, matches = 0;

	for (size_t i = 0; i < n; i++) {
		if (titles[i].role != UF_COLUMN_DEVICE)
			continue;
		left = i < index ? titles[i].end : left;
		if (titles[i].meaning & sort && ++matches)
			named = titles[i].end;
	}
	return matches == 1 ? named : left;
}

/* Beside one port that says whose it is, another that does not is the other end's. */
static void place_ports(struct title *titles, size_t n)
{
	struct title *ports[2];
	size_t n_ports = 0;

	for (size_t i = 0; i < n; i++) {
		if (titles[i].role == UF_COLUMN_PORT && n_ports++ < 2)
			ports[n_ports - 1] = &titles[i];
		if (titles[i].end == NO_END && titles[i].role <= UF_COLUMN_ID)
			titles[i].end = owner_of(titles, n, i);
	}
	for (size_t i = 0; n_ports == 2 && i < 2; i++) {
		const unsigned telling = END_A | END_B | SWITCH | HOST | NIC;
		const struct title *other = ports[!i];

		if (!(ports[i]->meaning & telling) && other->meaning & telling &&
		    other->end != NO_END)
			ports[i]->end = !other->end;
	}
}

static int number_columns(const char *const *texts, const struct title *titles, size_t n,
			  struct uf_plan_columns *columns, struct uf_error *err)
{
	static const char *const roles[] = { "device", "port", "ID", "fabric", "state" };

	for (size_t i = 0; i < n; i++) {
		int role = titles[i].role, end = role <= UF_COLUMN_ID ? titles[i].end : 0;

		if (role == NO_ROLE || (role == UF_COLUMN_ID && end == NO_END))
			continue;
		if (end == NO_END)
			return uf_fail(err, -EINVAL,
				       "column %zu (%.40s) does not say whose port it is: call it "
				       "PORT-A or PORT-B",
				       i + 1, texts[i]);

		size_t *number = &columns->numbers[role][end];

		if (*number && role <= UF_COLUMN_PORT)
			return uf_fail(
				err, -EINVAL,
				"columns %zu (%.40s) and %zu (%.40s) could both be the %s of "
				"one end: call the ones to read DEVICE-A, PORT-A, DEVICE-B and "
				"PORT-B, and the others something else",
				*number, texts[*number - 1], i + 1, texts[i], roles[role]);
		*number = *number ?: i + 1;
	}
	return 0;
}

int uf_plan_columns_read(const char *const *texts, size_t n, struct uf_plan_columns *columns,
			 struct uf_error *err)
{
	struct title titles[UF_PLAN_COLUMN_LIMIT];
	struct uf_plan_columns found = { 0 };
	size_t counts[NO_ROLE + 1] = { 0 };

	for (size_t i = 0; i < n; i++) {
		titles[i] = read_title(texts[i]);
		counts[titles[i].role]++;
	}
	if (!counts[UF_COLUMN_DEVICE] || counts[UF_COLUMN_DEVICE] + counts[UF_COLUMN_PORT] < 2)
		return -ENOENT;
	place_devices(titles, n);
	place_ports(titles, n);

	int rc = number_columns(texts, titles, n, &found, err);
	const size_t *devices = found.numbers[UF_COLUMN_DEVICE];

	if (rc < 0)
		return rc;
	if (!devices[0] || !devices[1])
		return uf_fail(err, -EINVAL,
			       "the header has a column for only one end's device: call the other "
			       "DEVICE-%c",
			       devices[0] ? 'B' : 'A');
	if (!counts[UF_COLUMN_PORT])
		return uf_fail(err, -EINVAL, "the header has no port: call them PORT-A and PORT-B");
	*columns = found;
	return 0;
}
