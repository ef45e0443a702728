/* Carries out firmware actions, one at a time and each at most once.
 *
 * An action is claimed in its status, and touched only once the cluster shows that claim. One that
 * is found claimed by another process, or by an earlier run of this one, is failed. */
#pragma once

#include "common/model/resources.h"
#include "opensm-plugin/runner.h"
#include "opensm-plugin/scene.h"

/* All zero is idle. */
struct uf_burner {
	char executor[UF_NAME_SIZE + 32];
	bool outdated; /* The other actions are to be answered. */

	/* The action in hand, if 'uid' is set. */
	struct uf_arena arena;
	const char *uid;
	struct uf_action_spec spec;
	struct uf_end at;
	int64_t started_ms, finished_ms;
	struct uf_receipt state;
	enum uf_order_kind order; /* The last that was given. */
	bool is_switch;
	bool dismissed;
	bool querying;	     /* The child has not begun to change the device. */
	const char *refusal; /* With 'why', what it was stopped for while it was querying. */
	struct uf_error why;
	struct uf_runner runner;
};

/* Returns when to be called again at the latest. */
int64_t uf_burner_run(struct uf_burner *burner, const struct uf_scene *scene);

/* An mstflint that is running is told to stop. */
void uf_burner_stop(struct uf_burner *burner);
