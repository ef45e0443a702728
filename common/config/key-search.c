/* Finds a key in a table, or the one that was meant. */
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "common/config/keys.h"

const struct uf_key *uf_key_find(const struct uf_key *keys, const char *path)
{
	for (; keys->path; keys++)
		if (!strcmp(keys->path, path))
			return keys;
	return NULL;
}

bool uf_key_is_section(const struct uf_key *keys, const char *path)
{
	for (; keys->path; keys++) {
		const char *rest = uf_after(keys->path, path);

		if (rest && *rest == '.')
			return true;
	}
	return false;
}

/* A path, cut at its last dot. */
struct place {
	char section[64], name[64];
};

static struct place place_of(const char *path, size_t length)
{
	const char *dot = memrchr(path, '.', length), *name = dot ? dot + 1 : path;
	struct place place;

	snprintf(place.section, sizeof(place.section), "%.*s", dot ? (int)(dot - path) : 0, path);
	snprintf(place.name, sizeof(place.name), "%.*s", (int)(path + length - name), name);
	return place;
}

/* A name that is cut short, such as "timeToWait", is near its whole. One in another section is
 * taken only if it is clearly nearer. */
static size_t remoteness(const struct place *given, const struct place *known)
{
	size_t edits = uf_text_distance(given->name, known->name);

	if (strlen(given->name) >= 4 && strcasestr(known->name, given->name))
		edits = MIN(edits, 2);
	return strcmp(given->section, known->section) ? 3 * edits + 1 : 2 * edits;
}

int uf_key_unknown(const struct uf_key *keys, const char *path, struct uf_error *err)
{
	struct place given = place_of(path, strlen(path)), nearest = given;
	size_t least = SIZE_MAX;

	for (; keys->path; keys++)
		for (size_t end = strlen(keys->path); end; end--) {
			if (keys->path[end] && keys->path[end] != '.')
				continue;

			struct place known = place_of(keys->path, end);
			size_t score = remoteness(&given, &known);

			if (score < least) {
				least = score;
				nearest = known;
			}
		}

	bool moved = strcmp(given.section, nearest.section);

	return uf_fail(err, -EINVAL, "unknown key \"%s\"%s%s: the nearest known key is \"%s\"%s%s",
		       given.name, *given.section ? " under " : "", given.section, nearest.name,
		       !moved		  ? ""
		       : *nearest.section ? " under "
					  : " at the top level",
		       moved ? nearest.section : "");
}
