#include "common/base/text.h"
#include "common/snapshot/changes.h"

enum { VALUE_LIMIT = 1024 };

const char *uf_change_kind_name(enum uf_change_kind kind)
{
	static const char *const names[] = {
		[UF_CHANGE_REMOVED] = "removed", [UF_CHANGE_DEGRADED] = "degraded",
		[UF_CHANGE_MOVED] = "moved",	 [UF_CHANGE_REPLACED] = "replaced",
		[UF_CHANGE_ADDED] = "added",	 [UF_CHANGE_RECOVERED] = "recovered",
		[UF_CHANGE_RENAMED] = "renamed", [UF_CHANGE_CHANGED] = "changed",
	};

	return names[kind];
}

/* Labels and settings have not been cleaned. */
static const char *clean(struct uf_arena *arena, const char *text)
{
	return uf_text_clean_long(arena, text, VALUE_LIMIT);
}

void uf_change_add(struct uf_differ *differ, enum uf_change_kind kind, const char *type,
		   const char *subject, const char *before, const char *after)
{
	struct uf_arena *arena = differ->arena;

	UF_APPEND(arena, &differ->diff.changes,
		  { kind, type, clean(arena, subject), clean(arena, before), clean(arena, after),
		    differ->place });
}

/* What a device did not tell at one of the moments has not changed. */
static bool differs(const char *before, const char *after)
{
	return before && after && !uf_same(before, after);
}

static void compare_devices(struct uf_differ *differ, const struct uf_device_details *old,
			    const struct uf_device_details *new)
{
	const char *name = new->name ?: new->id;

	differ->place = (struct uf_change_place){ .at = { name, new->id, new->adapter } };
	if (differs(old->firmware, new->firmware))
		uf_change_add(differ, UF_CHANGE_CHANGED, "firmware",
			      uf_place_text(differ->arena, differ->place.at), old->firmware,
			      new->firmware);
	UF_EACH (port, new->ports) {
		const struct uf_port_details *was = uf_details_port(old, port->name);

		differ->place.at.port = port->name;
		if (was && differs(was->plug.serial, port->plug.serial))
			uf_change_add(differ, UF_CHANGE_REPLACED, "module",
				      uf_place_text(differ->arena, differ->place.at),
				      was->plug.serial, port->plug.serial);
	}
}

static void compare_details(struct uf_differ *differ)
{
	const struct uf_details *before = &differ->before->details;

	UF_EACH (new, differ->after->details.devices) {
		const struct uf_device_details *old =
			uf_details_find(before, new->fabric, new->id)
				?: uf_details_find(before, NULL, new->id);

		if (old)
			compare_devices(differ, old, new);
	}
}

/* A scan shows one fabric, and says nothing of the others. */
static void leave_out(struct uf_differ *differ, struct uf_wiring *wiring,
		      const struct uf_wiring *other, const char *which)
{
	wiring->left_out = uf_fabrics_apart(differ->arena, wiring->cabling, other->cabling);
	UF_EACH (name, wiring->left_out)
		uf_strings_add(
			differ->arena, &differ->diff.notes,
			uf_sprintf(differ->arena,
				   "fabric %s is not compared, since only the %s side has it",
				   *name, which));
}

static int compare_changes(const void *a, const void *b)
{
	const struct uf_change *x = a, *y = b;
	int order = UF_ORDER(x->kind, y->kind) ?: uf_text_compare(x->type, y->type);

	order = order ?: uf_text_compare_natural(x->subject, y->subject);
	return order ?: uf_text_compare(x->before, y->before);
}

struct uf_diff uf_diff(struct uf_arena *arena, const struct uf_snapshot *before,
		       const struct uf_snapshot *after)
{
	struct uf_differ differ = { arena, before, .after = after };
	struct uf_cabling old_cabling = uf_snapshot_cabling(arena, before);
	struct uf_cabling new_cabling = uf_snapshot_cabling(arena, after);
	struct uf_wiring old = { before->hosts, .cabling = &old_cabling };
	struct uf_wiring new = { after->hosts, .cabling = &new_cabling };

	if (after->origin == UF_FROM_SCANS)
		leave_out(&differ, &old, &new, "older");
	if (before->origin == UF_FROM_SCANS)
		leave_out(&differ, &new, &old, "newer");
	uf_diff_wiring(&differ, &old, &new);
	compare_details(&differ);
	differ.place = (struct uf_change_place){ 0 };
	uf_diff_settings(&differ);
	UF_SORT(differ.diff.changes, compare_changes);
	uf_cabling_clear(&old_cabling);
	uf_cabling_clear(&new_cabling);
	return differ.diff;
}
