#include "common/maintenance/automatic.h"

#include "common/alarms/wording.h"
#include "common/maintenance/course.h"

int64_t uf_alarm_ripe_ms(const struct uf_alarm *alarm, const struct uf_maintenance_config *config)
{
	const struct uf_alarm_status *status = &alarm->status;
	enum uf_alarm_rule rule = uf_rule_named(status->rule);
	bool between_switches = status->at.id && status->peer.id;

	if (!config->automatic_limit || status->state != UF_ALARM_ACTIVE ||
	    (rule != UF_RULE_LINK_ERRORS && rule != UF_RULE_LINK_FLAPS) ||
	    alarm->spec.acknowledged || !status->at.port ||
	    (between_switches && uf_same(status->fabric, UF_ETHERNET)))
		return UF_NEVER;
	/* A drain clears the alarm, so after an undrain the link has all that time again. */
	return MAX(MAX(alarm->meta.created_ms, status->since_ms) + config->automatic_after_ms,
		   alarm->spec.silenced_until_ms);
}

bool uf_automatic_has_room(struct uf_maintenances all, const struct uf_maintenance_config *config)
{
	int64_t made = 0;

	UF_EACH (each, all)
		made += uf_maintenance_is_automatic(each) &&
			each->status.phase != UF_MAINTENANCE_ENDED;
	return made < config->automatic_limit;
}

static bool is_free(struct uf_arena *arena, const struct uf_grounds *grounds, struct uf_marks taken,
		    const struct uf_scope *scope)
{
	struct uf_marks own = uf_marks_new(arena, grounds);
	bool available = !arena->failed;

	if (available)
		uf_mark_scope(grounds, own, scope);
	for (size_t i = 0; available && i < grounds->cabling.cables.n; i++)
		available = !own.cables[i] || !taken.cables[i];
	return available;
}

/* Returns the name for its maintenance, or NULL. It is the same from either end and for each rule,
 * so that a link that was refused is not tried again. */
static const char *try_link(struct uf_arena *arena, const struct uf_grounds *grounds,
			    struct uf_maintenances all, struct uf_marks taken,
			    struct uf_link_spec link)
{
	struct uf_arena scratch = { 0 };
	struct uf_maintenance_status status = uf_course_admit(
		&scratch, grounds, all, &(struct uf_maintenance){ .spec.link = link });
	const char *name = NULL;

	if (status.phase == UF_MAINTENANCE_WAITING && !status.busy.n && status.scope.links.n &&
	    is_free(&scratch, grounds, taken, &status.scope))
		name = uf_alarm_name(arena, "auto", &status.scope.links.items[0].at);
	UF_EACH (each, all)
		if (uf_same(each->meta.name, name))
			name = NULL;
	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	return name;
}

bool uf_automatic_choose(struct uf_arena *arena, const struct uf_grounds *grounds,
			 struct uf_maintenances all, struct uf_alarms ripe,
			 struct uf_maintenance *draft)
{
	struct uf_marks taken = uf_marks_new(arena, grounds);

	if (arena->failed)
		return false;
	UF_EACH (each, all)
		uf_mark_scope(grounds, taken, &each->status.scope);
	UF_SORT(ripe, uf_meta_compare_ages);
	UF_EACH (alarm, ripe) {
		const struct uf_end *at = &alarm->status.at;
		struct uf_link_spec link = { uf_or(at->id, at->device), at->port };
		const char *name = try_link(arena, grounds, all, taken, link);

		if (!name)
			continue;
		*draft = (struct uf_maintenance){
			.meta.name = name,
			.spec.link = link,
			.spec.reason =
				uf_sprintf(arena, "the alarm %.200s lasted", alarm->meta.name),
		};
		UF_APPEND(arena, &draft->meta.labels, { UF_AUTOMATIC_LABEL, "true" });
		return !arena->failed;
	}
	return false;
}
