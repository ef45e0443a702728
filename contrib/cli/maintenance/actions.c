#include "contrib/cli/maintenance/actions.h"

#include <poll.h>

#include "common/actions/status.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/echo.h"
#include "k8s-sync/clock.h"

enum { FIRST_POLL_MS = 100, LONGEST_POLL_MS = 1000 };

int uf_action_store(struct uf_cli *cli, const char *name, const struct uf_action_spec *spec,
		    bool exists)
{
	const struct uf_action action = { .meta.name = name, .spec = *spec };

	if (!name)
		return uf_cli_no_memory(cli);
	return uf_cluster_write(cli, &uf_action_kind, exists ? name : NULL,
				uf_kind_encode(&uf_action_kind, &action));
}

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
		if (uf_monotonic_ms() - attended_ms >= UF_ACTION_PATIENCE_MS)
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
	int status = uf_action_store(cli, name, spec, false);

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
