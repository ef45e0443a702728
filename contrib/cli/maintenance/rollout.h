/* Upgrading or resetting devices one after the other, each behind a drain. All of it lives in
 * 'cli->arena'. */
#pragma once

#include "contrib/cli/maintenance/actions.h"
#include "contrib/cli/maintenance/drains.h"

enum uf_step_state {
	UF_STEP_PLANNED,
	UF_STEP_SKIPPED, /* No plugin can do it. The others go ahead. */
	UF_STEP_FAILED,	 /* Or would. Nothing after it is done. */
	UF_STEP_DONE,
};

/* One device. Those of one host are consecutive, and share a drain. */
struct uf_step {
	const struct uf_device_details *device;
	const char *title;	     /* As in "leaf-01" and "gpu-01 mlx5_0". */
	const char *firmware, *psid; /* As it had them before. */
	const char *image_version;   /* As its check found it. */
	bool resumed;		     /* An earlier run has left it drained. It goes first. */
	enum uf_step_state state;
	const char *message; /* What will be done, what was, or why not. */
};
struct uf_steps UF_LIST(struct uf_step);

struct uf_rollout {
	/* The caller sets these. */
	enum uf_action_type type;
	const char *image;
	struct uf_maintenances drains; /* As they stand at the planning. */
	/* Optional. Is told of what is going on. */
	void (*tell)(const struct uf_step *step, const char *message);

	struct uf_steps steps;
};

/* Makes a step for each device that 'names' or the DeviceGroups mean. 'inventory' must have the
 * hosts and switches, and the steps lend from 'details'. */
int uf_rollout_choose(struct uf_cli *cli, struct uf_inventory *inventory,
		      const struct uf_details *details, struct uf_device_groups groups,
		      struct uf_strings names, struct uf_strings group_names,
		      struct uf_rollout *rollout);

/* Orders the steps, and says of each what would become of it. It changes nothing. */
int uf_rollout_plan(struct uf_cli *cli, const struct uf_inventory *inventory,
		    struct uf_rollout *rollout);

/* Has the plugin check every planned device, and only then drains the first. It stops at the first
 * step that fails, with UF_EXIT_FINDINGS unless the cause is worse. */
int uf_rollout_run(struct uf_cli *cli, struct uf_rollout *rollout);
