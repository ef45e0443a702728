#include "common/model/maintenance.h"

#include "common/base/text.h"
#include "common/model/rows.h"

static const char *const phases[] = { "",	 "Refused", "Waiting", "Isolating",
				      "Drained", "Ended",   NULL };

/* clang-format off */

#define T uf_link_spec
static const struct uf_schema link_spec = SCHEMA(
	ROW("device", device, STRING),
	ROW("port", port, STRING),
);
#undef T

#define T uf_maintenance_spec
const struct uf_schema uf_maintenance_spec_schema = SCHEMA(
	ROW("link", link, OBJECT, .schema = &link_spec),
	ROW("switch", switch_name, STRING),
	ROW("host", host, STRING),
	ROW("domain", domain, STRING),
	ROW("deviceGroup", device_group, STRING),
	ROW("reason", reason, STRING),
	ROW("until", until_ms, TIME),
	ROW("force", force, BOOL),
);
#undef T

#define T uf_piece
static const struct uf_schema part = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("at", at, OBJECT, .schema = &uf_end_schema),
	ROW("peer", peer, OBJECT, .schema = &uf_end_schema),
);
static const struct uf_schema switch_part = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("name", at.device, STRING),
	ROW("id", at.id, STRING),
);
#undef T

#define T uf_scope
static const struct uf_schema scope_schema = SCHEMA(
	ROW("switches", switches, LIST, .schema = &switch_part),
	ROW("links", links, LIST, .schema = &part),
	ROW("hosts", hosts, STRINGS),
);
#undef T

#define T uf_busy_host
static const struct uf_schema busy_host = SCHEMA(
	ROW("name", name, STRING),
	ROW("message", message, STRING),
	ROW("unknown", unknown, BOOL),
);
#undef T

#define T uf_maintenance_status
const struct uf_schema uf_maintenance_status_schema = SCHEMA(
	ROW("phase", phase, ENUM, .words = phases),
	ROW("reason", reason, STRING),
	ROW("message", message, STRING),
	ROW("target", target, STRING),
	ROW("refusedSpec", spec, STRING),
	ROW("request", request, STRING),
	ROW("forced", forced, BOOL),
	ROW("drainedAt", drained_ms, TIME),
	ROW("scope", scope, OBJECT, .schema = &scope_schema),
	ROW("hosts", hosts, STRINGS),
	ROW("unchecked", unchecked, STRINGS),
	ROW("busy", busy, LIST, .schema = &busy_host),
);
#undef T

#define T uf_isolation
const struct uf_schema uf_isolation_schema = SCHEMA(
	ROW("name", fabric, STRING, ALWAYS),
	ROW("request", request, STRING),
	ROW("state", state, ENUM, WORDS("", "Working", "Isolated", "Refused", "RolledBack", "Lifted", "Off")),
	ROW("message", message, STRING),
);
#undef T

#define T uf_slurm_host
static const struct uf_schema slurm_host = SCHEMA(
	ROW("name", name, STRING),
	ROW("state", state, ENUM, WORDS("", "Busy", "Idle", "Absent")),
	ROW("message", message, STRING),
);
#undef T

#define T uf_slurm_answer
const struct uf_schema uf_slurm_answer_schema = SCHEMA(
	ROW("request", request, STRING),
	ROW("hosts", hosts, LIST, .schema = &slurm_host),
);
#undef T

#define T uf_maintenance_answers
const struct uf_schema uf_maintenance_answers_schema = SCHEMA(
	ROW("fabrics", fabrics, LIST, .schema = &uf_isolation_schema),
	ROW("slurm", slurm, OBJECT, .schema = &uf_slurm_answer_schema),
);
#undef T

#define T uf_maintenance
const struct uf_schema uf_maintenance_schema = SCHEMA(
	ROW("metadata", meta, OBJECT, .schema = &uf_meta_schema),
	ROW("spec", spec, OBJECT, .schema = &uf_maintenance_spec_schema, ALWAYS),
	ROW("status", status, OBJECT, .schema = &uf_maintenance_status_schema),
	ROW("status", answers, OBJECT, .schema = &uf_maintenance_answers_schema),
);
#undef T

/* clang-format on */

const char *uf_maintenance_phase_name(enum uf_maintenance_phase phase)
{
	return uf_or(phases[phase], "Pending");
}

struct uf_strings uf_scope_fabrics(struct uf_arena *arena, const struct uf_scope *scope)
{
	struct uf_strings fabrics = { 0 };

	UF_EACH (piece, scope->switches)
		uf_strings_add(arena, &fabrics, piece->fabric);
	UF_EACH (piece, scope->links)
		uf_strings_add(arena, &fabrics, piece->fabric);
	uf_strings_make_set(&fabrics);
	return fabrics;
}

bool uf_scope_has_fabric(const struct uf_scope *scope, const char *fabric)
{
	UF_EACH (device, scope->switches)
		if (uf_same(device->fabric, fabric))
			return true;
	UF_EACH (cable, scope->links)
		if (uf_same(cable->fabric, fabric))
			return true;
	return false;
}

const struct uf_isolation *uf_maintenance_isolation(const struct uf_maintenance *maintenance,
						    const char *fabric)
{
	UF_EACH (answer, maintenance->answers.fabrics)
		if (uf_same(answer->fabric, fabric) &&
		    uf_same(answer->request, maintenance->status.request))
			return answer;
	return NULL;
}
