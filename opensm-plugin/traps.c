#include "opensm-plugin/traps.h"

#include "common/base/text.h"
#include "common/base/timing.h"

/* OpenSM keeps 129 to 131 to itself. The error counters show the same. */
static const struct meaning {
	uint16_t number;
	enum uf_severity severity;
	const char *words;
} meanings[] = {
	{ 144, UF_INFO, "a change of its capabilities or description" },
	{ 145, UF_INFO, "a new system image GUID" },
	{ 256, UF_WARNING, "a request with a bad M_Key" },
	{ 257, UF_WARNING, "a packet with a bad P_Key" },
	{ 258, UF_WARNING, "a packet with a bad Q_Key" },
	{ 259, UF_WARNING, "a packet with a bad P_Key" },
};

static const struct meaning *meaning_of(uint16_t number)
{
	static const struct meaning unknown = { 0, UF_INFO, "something that we have no words for" };

	for (size_t i = 0; i < UF_COUNT(meanings); i++)
		if (meanings[i].number == number)
			return &meanings[i];
	return &unknown;
}

/* 64 to 69 are OpenSM's own notices of ports, multicast groups and paths, and 128 is of a link. */
bool uf_trap_is_news(uint16_t number)
{
	return number > 128;
}

bool uf_trap_limit_admits(struct uf_trap_limit *limit, const struct uf_trap *trap, int64_t now_ms)
{
	struct uf_told_trap *vacant = NULL;

	for (struct uf_told_trap *told = limit->told; told < limit->told + UF_TRAP_EVENTS; told++) {
		if (now_ms >= told->until_ms)
			vacant = told;
		else if (told->trap.number == trap->number && told->trap.lid == trap->lid &&
			 told->trap.port == trap->port)
			return false;
	}
	if (vacant)
		*vacant = (struct uf_told_trap){ *trap, now_ms + UF_MINUTE };
	return vacant;
}

static const char *name(struct uf_arena *arena, struct uf_end end, uint16_t lid)
{
	if (!end.device)
		return uf_or(uf_sprintf(arena, "LID %u", lid), "");
	return uf_or(end.port ? uf_sprintf(arena, "%s port %s", end.device, end.port) : NULL,
		     end.device);
}

struct uf_event uf_trap_event(struct uf_arena *arena, const struct uf_trap *trap,
			      struct uf_end sender, struct uf_end other)
{
	const struct meaning *meaning = meaning_of(trap->number);

	if (trap->port && sender.device && !sender.port)
		sender.port = uf_sprintf(arena, "%u", trap->port);
	return (struct uf_event){
		.kind = UF_EVENT_TRAP,
		.severity = meaning->severity,
		.at = sender,
		.peer = other,
		.message = uf_sprintf(arena, "Trap %u: %s reports %s%s%s.", trap->number,
				      name(arena, sender, trap->lid), meaning->words,
				      trap->other_lid ? " from " : "",
				      trap->other_lid ? name(arena, other, trap->other_lid) : ""),
	};
}
