#include "common/maintenance/sitting.h"

#include <inttypes.h>

#include "common/base/timing.h"
#include "common/maintenance/cut.h"

void uf_sitting_enter(struct sitting *s, enum uf_maintenance_phase phase, const char *reason,
		      const char *message)
{
	s->status.phase = phase;
	s->status.reason = reason;
	s->status.message = message;
	if (phase != UF_MAINTENANCE_WAITING)
		s->status.busy = (struct uf_busy_hosts){ 0 };
}

void uf_sitting_give_up(struct sitting *s, enum uf_maintenance_phase phase, const char *reason,
			const char *message)
{
	s->status = (struct uf_maintenance_status){ phase, reason, message,
						    .target = s->status.target };
}

const char *uf_sitting_digest(struct sitting *s, const char *text)
{
	return uf_sprintf(s->arena, "%016" PRIx64, uf_text_digest(uf_or(text, "")));
}

const char *uf_sitting_spec_digest(struct sitting *s)
{
	const struct uf_maintenance_spec *spec = &s->stored->spec;

	return uf_sitting_digest(s,
				 uf_sprintf(s->arena, "%d %" PRId64 " %s", spec->force,
					    spec->until_ms / UF_SECOND, uf_or(spec->reason, "")));
}

void uf_sitting_refuse(struct sitting *s, const char *reason, const char *message)
{
	uf_sitting_give_up(s, UF_MAINTENANCE_REFUSED, reason, message);
	if (!uf_same(reason, UF_REFUSED_NOT_FOUND))
		s->status.spec = uf_sitting_spec_digest(s);
}

static void note_link(struct sitting *s, const struct uf_host *host, enum uf_link_state state,
		      bool stale)
{
	s->linked[host - s->grounds->hosts.items] |= state != UF_DOWN || stale;
	s->up[host - s->grounds->hosts.items] |= state == UF_UP;
}

static void note_nics(struct sitting *s, const struct uf_host *host)
{
	note_link(s, host, UF_DOWN,
		  !uf_condition_find(host->verdict.conditions, UF_STALE) ||
			  uf_condition_holds(host->verdict.conditions, UF_STALE));
	UF_EACH (nic, host->facts.compute)
		note_link(s, host, nic->state, false);
	UF_EACH (nic, host->facts.storage)
		note_link(s, host, nic->state, false);
}

static bool is_unchecked(struct sitting *s, const char *name)
{
	if (uf_maintenance_is_released(&s->status))
		return uf_set_has(s->status.unchecked, name) || !uf_set_has(s->status.hosts, name);

	const struct uf_host *host = uf_grounds_host(&s->scratch, s->grounds, name);

	return !host || !s->linked[host - s->grounds->hosts.items];
}

/* A host that is cabled to the scope later joins those that it has. Returns false on a failure. */
bool uf_sitting_find_hosts(struct sitting *s)
{
	const struct uf_grounds *grounds = s->grounds;
	struct uf_marks marks = uf_marks_new(&s->scratch, grounds);
	struct uf_strings hosts = { 0 }, unchecked = { 0 };

	s->linked = UF_NEW(&s->scratch, bool, grounds->hosts.n);
	s->up = UF_NEW(&s->scratch, bool, grounds->hosts.n);
	s->strangers = (struct uf_cables){ 0 };
	if (s->scratch.failed)
		return false;
	uf_mark_scope(grounds, marks, &s->status.scope);
	UF_EACH (name, s->status.hosts)
		uf_strings_add(s->arena, &hosts, *name);
	UF_EACH (name, s->status.scope.hosts) {
		const struct uf_host *host = uf_grounds_host(&s->scratch, grounds, *name);

		uf_strings_add(s->arena, &hosts, *name);
		if (host)
			note_nics(s, host);
	}
	for (size_t i = 0; i < grounds->cabling.cables.n; i++) {
		struct uf_cable *cable = grounds->cabling.cables.items[i];

		if (!marks.cables[i] || !uf_cable_has_adapter(cable))
			continue;

		const struct uf_host *host = uf_grounds_host(&s->scratch, grounds, cable->b.device);

		if (host) {
			uf_strings_add(s->arena, &hosts, host->meta.name);
			note_link(s, host, cable->state, cable->stale);
		} else if (cable->state != UF_DOWN || cable->stale) {
			UF_APPEND(&s->scratch, &s->strangers, cable);
		}
	}
	uf_strings_make_set(&hosts);
	UF_EACH (name, hosts)
		if (is_unchecked(s, *name))
			uf_strings_add(s->arena, &unchecked, *name);
	s->status.hosts = hosts;
	s->status.unchecked = unchecked;
	return !s->scratch.failed && !s->arena->failed;
}

static void spare(struct sitting *s, struct uf_strings *spared,
		  const struct uf_maintenance_status *status)
{
	UF_EACH (host, status->hosts)
		if (!uf_set_has(status->unchecked, *host))
			uf_strings_add(&s->scratch, spared, *host);
}

/* Hosts that are unchecked, or that another still waits for, may have jobs and so count. */
const char *uf_sitting_find_cut(struct sitting *s, enum company company)
{
	struct uf_marks before = uf_marks_new(&s->scratch, s->grounds);
	struct uf_marks after = uf_marks_new(&s->scratch, s->grounds);
	struct uf_strings spared = { 0 };
	bool older = true;

	if (s->scratch.failed)
		return NULL;
	spare(s, &spared, &s->status);
	UF_EACH (other, s->all) {
		bool own = uf_same(other->meta.name, s->stored->meta.name);
		bool released = uf_maintenance_is_released(&other->status);

		older &= !own;
		if (own || !uf_maintenance_is_active(&other->status))
			continue;
		if (released)
			spare(s, &spared, &other->status);
		if (company == ALL_ACTIVE || (released && (older || company == ALL_RELEASED))) {
			uf_mark_scope(s->grounds, before, &other->status.scope);
			uf_mark_scope(s->grounds, after, &other->status.scope);
		}
	}
	uf_mark_scope(s->grounds, after, &s->status.scope);
	uf_strings_make_set(&spared);
	return uf_find_cut(s->arena, s->grounds, before, after, spared);
}
