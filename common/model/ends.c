#include "common/model/ends.h"

#include <string.h>

#include "common/base/text.h"

static const char *device_of(const struct uf_end *end)
{
	return uf_or(end->device, uf_or(end->id, "?"));
}

const char *uf_end_text(struct uf_arena *arena, const struct uf_end *end)
{
	const char *device = device_of(end);

	if (!end->port)
		return device;

	bool is_number = !end->port[strspn(end->port, "0123456789")];

	return uf_sprintf(arena, "%s %s%s", device, is_number ? "port " : "", end->port) ?: "";
}

const char *uf_place_text(struct uf_arena *arena, struct uf_end end)
{
	const char *device = device_of(&end);

	return end.port ? uf_sprintf(arena, "%s/%s", device, end.port) ?: "" : device;
}
