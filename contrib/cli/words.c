#include "contrib/cli/words.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/abridge.h"
#include "common/base/text.h"
#include "common/base/timing.h"

const char *uf_counted(struct uf_arena *arena, int64_t count, const char *noun)
{
	const char *ending = noun[strlen(noun) - 1] == 'h' ? "es" : "s";

	return uf_sprintf(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : ending) ?: "";
}

const char *uf_some_of(struct uf_arena *arena, struct uf_strings names)
{
	return uf_abridge(arena, names, 8, names.n);
}

const char *uf_span(struct uf_arena *arena, int64_t ms)
{
	static const struct {
		int64_t ms;
		char letter;
	} units[] = {
		{ 24 * UF_HOUR, 'd' }, { UF_HOUR, 'h' }, { UF_MINUTE, 'm' }, { UF_SECOND, 's' }
	};
	size_t i = 0;

	while (i + 1 < UF_COUNT(units) && ms < 2 * units[i].ms)
		i++;
	return uf_sprintf(arena, "%" PRId64 "%c", MAX(ms, 0) / units[i].ms, units[i].letter) ?: "";
}

const char *uf_moment(struct uf_arena *arena, int64_t ms)
{
	return ms ? uf_sprintf(arena, "%sZ", uf_time_text(ms).text) ?: "" : "";
}

const char *uf_stamp(struct uf_arena *arena, int64_t ms)
{
	struct uf_time_text time = uf_time_text(ms);
	char *end = time.text;

	for (const char *at = time.text; *at; at++)
		if (*at != '-' && *at != ':')
			*end++ = *at;
	*end = '\0';
	return uf_sprintf(arena, "%sZ", time.text) ?: "";
}

void uf_guess_consider(struct uf_guess *guess, const char *known)
{
	size_t length = strlen(guess->typed), distance = uf_text_distance(guess->typed, known);

	if (length >= 3 && !strncasecmp(known, guess->typed, length))
		distance = MIN(distance, 2);
	if (distance > 2 || 2 * distance > length || (guess->best && distance >= guess->distance))
		return;
	guess->best = known;
	guess->distance = distance;
}

const char *uf_guess_hint(struct uf_arena *arena, const struct uf_guess *guess)
{
	return guess->best ? uf_sprintf(arena, "; did you mean '%s'?", guess->best) ?: "" : "";
}
