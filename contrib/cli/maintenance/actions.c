#include "contrib/cli/maintenance/actions.h"

#include <poll.h>

#include "common/actions/renames.h"
#include "common/actions/status.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/cluster/outcome.h"
#include "k8s-sync/clock.h"

/* Time for a standby to take over, or for a sweep of a large subnet to end. */
#define ANSWER_MS UF_MINUTE

enum { FIRST_POLL_MS = 100, LONGEST_POLL_MS = 1000 };

static int store(struct uf_cli *cli, const char *name, const struct uf_action_spec *spec,
		 bool exists)
{
	const struct uf_action action = { .meta.name = name, .spec = *spec };

	if (!name)
		return uf_cli_no_memory(cli);
	return uf_cluster_write(cli, &uf_action_kind, exists ? name : NULL,
				uf_kind_encode(&uf_action_kind, &action));
}

/* Firmware */

/* A run can take days, so only a new status is kept. 'attended' says that a publisher has answered,
 * and that there still is one. */
static int look(struct uf_cli *cli, struct uf_action *action, bool *attended)
{
	struct uf_arena kept = cli->arena;
	struct uf_action now;
	const char *holder = NULL;

	cli->arena = (struct uf_arena){ 0 };

	int status = uf_cluster_get(cli, &uf_action_kind, action->meta.name, &now);

	if (!status && !now.meta.name)
		status = uf_cli_fail(cli, UF_EXIT_FINDINGS, "the FabricAction %s was deleted",
				     action->meta.name);
	if (!status && !uf_equal(&uf_action_status_schema, &now.status, &action->status)) {
		action->status = now.status;
		uf_adopt(&kept, &uf_action_status_schema, &action->status);
	} else if (!status && now.status.reason) {
		status = uf_cluster_lease_holder(cli, UF_FABRIC_LEASE_PREFIX, action->spec.fabric,
						 &holder);
	}
	*attended = holder;
	uf_arena_free(&cli->arena);
	cli->arena = kept;
	return status;
}

/* A burn outlasts a restart of the API server, and so does this. */
static int follow(struct uf_cli *cli, uf_action_watcher *watcher, void *context,
		  struct uf_action *action)
{
	int64_t attended_ms = uf_monotonic_ms();

	for (int pause_ms = FIRST_POLL_MS;;
	     pause_ms = MIN(pause_ms + pause_ms / 8, LONGEST_POLL_MS)) {
		const char *reason = action->status.reason;
		bool attended;

		poll(NULL, 0, pause_ms);
		*cli->err.text = '\0';

		int status = look(cli, action, &attended);
		bool moved = !uf_same(reason, action->status.reason);

		if (status == UF_EXIT_FINDINGS || uf_action_is_over(&action->status))
			return status;
		if (watcher && moved)
			watcher(context, action);
		if (attended || moved)
			attended_ms = uf_monotonic_ms();
		if (uf_monotonic_ms() - attended_ms >= ANSWER_MS)
			return status
				       ?: uf_cli_fail(cli, UF_EXIT_UNREACHABLE,
						      "no publisher of fabric %s has answered for "
						      "a minute",
						      action->spec.fabric);
	}
}

int uf_action_perform(struct uf_cli *cli, const struct uf_action_spec *spec,
		      uf_action_watcher *watcher, void *context, struct uf_action *action)
{
	const char *name = uf_sprintf(&cli->arena, "%s-%s-%.6s",
				      spec->check_only			? "check"
				      : spec->type == UF_FIRMWARE_RESET ? "reset"
									: "upgrade",
				      uf_or(uf_after(spec->device, "0x"), ""),
				      uf_or(uf_new_token(&cli->arena), ""));
	int status = store(cli, name, spec, false);

	*action = (struct uf_action){ .meta.name = name, .spec = *spec };
	if (status)
		return status;
	status = follow(cli, watcher, context, action);
	if (status && action->status.phase == UF_ACTION_PENDING) {
		struct uf_error why = cli->err;

		uf_cluster_delete(cli, &uf_action_kind, name);
		cli->err = why;
	}
	return status;
}

/* Renames */

static int find_renames(struct uf_cli *cli, const struct uf_switch *device,
			struct uf_actions *found)
{
	struct uf_actions all = { 0 };
	int status = uf_cluster_list(cli, &uf_action_kind, (struct uf_list *)&all);

	*found = (struct uf_actions){ 0 };
	UF_EACH (action, all)
		if (action->spec.type == UF_RENAME &&
		    uf_same(action->spec.device, device->status.switch_id))
			UF_APPEND(&cli->arena, found, *action);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

static const char *answered_name(const void *action)
{
	return ((const struct uf_action *)action)->status.name;
}

static const char *assigned_name(const void *device)
{
	return ((const struct uf_switch *)device)->status.assigned_name;
}

static int await_name(struct uf_cli *cli, const char *fabric, const struct uf_kind *kind,
		      void *object, uf_echo *echo, const char *name)
{
	const char *holder;
	bool answered = false;
	int status = uf_cluster_lease_holder(cli, UF_FABRIC_LEASE_PREFIX, fabric, &holder);

	if (!status)
		status = uf_await_echo(cli, kind, object, echo, name,
				       uf_monotonic_ms() + (holder ? ANSWER_MS : 0), &answered);
	if (status || answered)
		return status;
	return uf_cli_fail(
		cli, UF_EXIT_UNREACHABLE,
		"no publisher of fabric %s answered. The request is stored, and the next "
		"import or plugin follows it",
		fabric);
}

static int check_rename(struct uf_cli *cli, const struct uf_inventory *inventory,
			const struct uf_switch *device, const char *name)
{
	if (uf_rename_check(name, &cli->err) < 0)
		return UF_EXIT_USAGE;
	UF_EACH (other, inventory->switches)
		if (other != device && uf_switch_answers_to(other, name))
			return uf_cli_fail(cli, UF_EXIT_USAGE, "'%s' is taken by the switch %s",
					   name, uf_or(other->status.switch_id, other->meta.name));
	return 0;
}

int uf_switch_rename(struct uf_cli *cli, const struct uf_inventory *inventory,
		     const struct uf_switch *device, const char *name, struct uf_action *action)
{
	const struct uf_action_spec spec = { UF_RENAME, device->status.fabric,
					     device->status.switch_id, .name = name };
	const char *object = uf_sprintf(&cli->arena, "rename-%s", device->meta.name);
	struct uf_switch renamed = *device;
	struct uf_actions others = { 0 };
	bool exists = false, moved = false;
	int status =
		check_rename(cli, inventory, device, name) ?: find_renames(cli, device, &others);

	/* A spec cannot follow its switch to another fabric. */
	UF_EACH (other, others) {
		bool namesake = uf_same(other->meta.name, object);

		if (namesake && uf_same(other->spec.fabric, spec.fabric)) {
			exists = true;
		} else {
			moved |= namesake;
			status =
				status ?: uf_cluster_delete(cli, &uf_action_kind, other->meta.name);
		}
	}
	*action = (struct uf_action){ .meta.name = object };
	if (cli->rehearsing)
		return status || moved ? status : store(cli, object, &spec, exists);
	status = status ?: store(cli, object, &spec, exists);
	status = status
			 ?: await_name(cli, spec.fabric, &uf_action_kind, action, answered_name,
				       name);
	if (!status && !action->meta.name)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS, "the FabricAction %s was deleted",
				   object);
	return status
		       ?: await_name(cli, spec.fabric, &uf_switch_kind, &renamed, assigned_name,
				     name);
}

int uf_switch_unname(struct uf_cli *cli, struct uf_switch *device, bool *was_named)
{
	struct uf_actions renames;
	int status = find_renames(cli, device, &renames);

	*was_named = renames.n;
	UF_EACH (each, renames)
		status = status ?: uf_cluster_delete(cli, &uf_action_kind, each->meta.name);
	if (status || cli->rehearsing)
		return status;
	return await_name(cli, device->status.fabric, &uf_switch_kind, device, assigned_name, NULL);
}
