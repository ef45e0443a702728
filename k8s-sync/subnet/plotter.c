#include "k8s-sync/subnet/plotter.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/infiniband/plot.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/setup.h"
#include "k8s-sync/thread.h"

/* A publisher that still works shows its view sooner. */
enum { QUIET_MS = 1000, LONGEST_MS = 3000, RETRY_MS = 1000 };

/* A view, and the subnet that it is of. */
struct sight {
	struct uf_view *view;
	struct uf_subnet *subnet;
};

struct uf_plotter {
	struct uf_sync_options options;
	struct uf_monitor *monitor;
	pthread_t thread;
	int bell;
	_Atomic bool has_ports;

	pthread_mutex_t lock; /* Held only to swap or copy what follows. */
	struct uf_subnet *subnet;
	struct uf_cuts cuts;	 /* Its items are from malloc(). */
	struct uf_settle unseen; /* The publisher has yet to show these two. */
	struct sight shown;
	bool viewless;	/* The publisher's last word was that it has no view. */
	bool bystander; /* And that it does not publish. */
	bool away, reloaded, stop;
	struct uf_lid_owners owners;

	/* The thread's own. */
	struct sight theirs, ours; /* The second is there only while it is the newer. */
	struct uf_setup *setup;	   /* Loaded when a view has to be built here. */
	bool outdated;		   /* The layout is not of the newest sight. */
};

static void free_sight(struct sight *sight)
{
	uf_view_free(sight->view);
	uf_subnet_free(sight->subnet);
	*sight = (struct sight){ 0 };
}

/* Building a view with no cluster */

/* A bad config leaves the old one, as it does in the sync, which says so. */
static int load_setup(struct uf_plotter *plotter, bool reloaded)
{
	struct uf_setup_files files = { 0 };
	struct uf_setup *setup;
	struct uf_error err;

	if (plotter->setup && !reloaded)
		return 0;

	int rc = uf_setup_load(&plotter->options, &files, &setup, &err);

	uf_arena_free(&files.arena);
	if (rc < 0)
		return plotter->setup && rc != -ENOMEM ? 0 : rc;
	uf_setup_free(plotter->setup);
	plotter->setup = setup;
	return 0;
}

/* Takes 'subnet'. */
static int build(struct uf_plotter *plotter, struct uf_subnet *subnet)
{
	const struct uf_setup *setup = plotter->setup;
	struct sight built = { .subnet = subnet };
	struct uf_error err;
	struct uf_view_input input = {
		.fabric = uf_or(plotter->options.fabric, setup->config->infiniband.fabric),
		.subnet = subnet,
		.config = setup->config,
		.name_map = setup->name_map,
		.host_map = setup->host_map,
		.now_ms = uf_wall_ms(),
		.previous = plotter->ours.view ?: plotter->theirs.view,
	};
	int rc = uf_view_build(&input, &built.view, &err);

	if (rc == -EEXIST) { /* Nothing is stored here that another fabric could spoil. */
		input.previous = NULL;
		rc = uf_view_build(&input, &built.view, &err);
	}
	free_sight(rc < 0 ? &built : &plotter->ours);
	if (rc == 0)
		plotter->ours = built;
	return rc;
}

/* Under the lock. */
static int64_t build_due(const struct uf_plotter *plotter)
{
	return plotter->subnet && (plotter->away || plotter->viewless)
		       ? uf_settle_due(&plotter->unseen, QUIET_MS, LONGEST_MS)
		       : UF_NEVER;
}

static void build_if_due(struct uf_plotter *plotter)
{
	pthread_mutex_lock(&plotter->lock);
	if (uf_monotonic_ms() < build_due(plotter)) {
		pthread_mutex_unlock(&plotter->lock);
		return;
	}

	struct uf_subnet *whole = uf_subnet_share(plotter->subnet);
	struct uf_arena arena = { 0 };
	struct uf_cuts cuts = { 0 };
	bool reloaded = plotter->reloaded;

	UF_EACH (cut, plotter->cuts)
		UF_APPEND(&arena, &cuts, *cut);
	plotter->unseen = (struct uf_settle){ 0 };
	plotter->reloaded = false;
	pthread_mutex_unlock(&plotter->lock);

	struct uf_subnet *rest = NULL;

	if (!arena.failed && load_setup(plotter, reloaded) == 0)
		rest = cuts.n ? uf_cuts_subtract(whole, cuts) : uf_subnet_share(whole);
	uf_arena_free(&arena);
	uf_subnet_free(whole);
	if (rest && build(plotter, rest) == 0) {
		plotter->outdated = true;
		return;
	}
	pthread_mutex_lock(&plotter->lock);
	plotter->reloaded |= reloaded;
	uf_settle_touch(&plotter->unseen, uf_monotonic_ms());
	pthread_mutex_unlock(&plotter->lock);
}

/* Drawing */

static int draw(struct uf_plotter *plotter, bool speaks)
{
	const struct sight *sight = plotter->ours.view ? &plotter->ours : &plotter->theirs;
	const struct uf_plot_input input = { sight->view, sight->subnet,
					     plotter->ours.view ? plotter->theirs.view : NULL };
	struct uf_layout layout = { 0 };
	struct uf_lid_owners owners = { 0 };

	if (speaks && sight->view && uf_plot(&input, &layout, &owners) < 0)
		return -ENOMEM;

	bool has_ports = layout.ports.n;

	uf_monitor_set_layout(plotter->monitor, &layout);
	plotter->has_ports = has_ports;
	pthread_mutex_lock(&plotter->lock);

	struct uf_lid_owners old = plotter->owners;

	plotter->owners = owners;
	pthread_mutex_unlock(&plotter->lock);
	uf_arena_free(&old.arena);
	return 0;
}

/* Under the lock. The plugin's counters are PerfMgr's, which reads them whoever publishes. */
static bool speaks(const struct uf_plotter *plotter)
{
	return plotter->subnet &&
	       !(plotter->options.source == UF_SOURCE_IMPORT && plotter->bystander);
}

/* Returns false when it is time to stop. */
static bool take_turn(struct uf_plotter *plotter, bool *spoke)
{
	pthread_mutex_lock(&plotter->lock);

	struct sight shown = plotter->shown;
	bool stop = plotter->stop, speak = speaks(plotter), resigned = !plotter->subnet;

	plotter->shown = (struct sight){ 0 };
	pthread_mutex_unlock(&plotter->lock);

	/* What a standby remembers will be out of date by the time that it takes over. */
	if (shown.view || resigned) {
		free_sight(&plotter->theirs);
		free_sight(&plotter->ours);
		plotter->theirs = shown;
	}
	if (stop)
		return false;
	plotter->outdated |= (shown.view && speak) || speak != *spoke;
	*spoke = speak;
	build_if_due(plotter);
	if (plotter->outdated)
		plotter->outdated = draw(plotter, speak) < 0;
	return true;
}

static void *run(void *context)
{
	struct uf_plotter *plotter = context;
	bool spoke = false;
	eventfd_t rings;

	while (take_turn(plotter, &spoke)) {
		int64_t now_ms = uf_monotonic_ms();

		pthread_mutex_lock(&plotter->lock);

		int64_t due_ms = plotter->outdated ? now_ms + RETRY_MS : build_due(plotter);

		pthread_mutex_unlock(&plotter->lock);
		poll(&(struct pollfd){ .fd = plotter->bell, .events = POLLIN }, 1,
		     due_ms == UF_NEVER ? -1 : (int)MAX(due_ms - now_ms, 0));
		eventfd_read(plotter->bell, &rings);
	}
	return NULL;
}

/* What other threads call */

static void unlock_and_ring(struct uf_plotter *plotter)
{
	pthread_mutex_unlock(&plotter->lock);
	eventfd_write(plotter->bell, 1);
}

/* Cuts that find no memory are left to the next subnet. */
void uf_plotter_offer(struct uf_plotter *plotter, struct uf_subnet *subnet, struct uf_cuts cuts)
{
	struct uf_cut *copy = cuts.n ? reallocarray(NULL, cuts.n, sizeof(*copy)) : NULL;

	if (copy)
		memcpy(copy, cuts.items, cuts.n * sizeof(*copy));
	pthread_mutex_lock(&plotter->lock);

	struct uf_subnet *old = plotter->subnet;

	free(plotter->cuts.items);
	plotter->cuts = (struct uf_cuts){ .items = copy, .n = copy ? cuts.n : 0 };
	plotter->subnet = uf_subnet_share(subnet);
	uf_settle_touch(&plotter->unseen, uf_monotonic_ms());

	/* While the publisher is at work on a withdrawal, there is nothing to wake up for. */
	bool matters = !old != !subnet || build_due(plotter) != UF_NEVER;

	pthread_mutex_unlock(&plotter->lock);
	if (matters)
		eventfd_write(plotter->bell, 1);
	uf_subnet_free(old);
}

void uf_plotter_set_cluster_away(struct uf_plotter *plotter, bool away)
{
	pthread_mutex_lock(&plotter->lock);

	bool changed = plotter->away != away;

	plotter->away = away;
	pthread_mutex_unlock(&plotter->lock);
	if (changed)
		eventfd_write(plotter->bell, 1);
}

void uf_plotter_note_reload(struct uf_plotter *plotter)
{
	pthread_mutex_lock(&plotter->lock);
	plotter->reloaded = true;
	uf_settle_touch(&plotter->unseen, uf_monotonic_ms());
	unlock_and_ring(plotter);
}

void uf_plotter_show(struct uf_plotter *plotter, struct uf_view *view, struct uf_subnet *subnet,
		     bool publishing)
{
	pthread_mutex_lock(&plotter->lock);

	struct sight old = plotter->shown;

	plotter->shown = (struct sight){ view, view ? uf_subnet_share(subnet) : NULL };
	plotter->viewless = !view;
	plotter->bystander = !publishing;
	if (view)
		plotter->unseen = (struct uf_settle){ 0 };
	if (!view || !plotter->subnet || plotter->subnet->began_ms != subnet->began_ms)
		uf_settle_touch(&plotter->unseen, uf_monotonic_ms());
	unlock_and_ring(plotter);
	free_sight(&old);
}

bool uf_plotter_has_ports(struct uf_plotter *plotter)
{
	return plotter->has_ports;
}

struct uf_end uf_plotter_name(struct uf_plotter *plotter, uint16_t lid, struct uf_arena *arena)
{
	struct uf_end copy = { 0 };

	pthread_mutex_lock(&plotter->lock);

	const struct uf_end *end = uf_lid_owners_find(&plotter->owners, lid);

	if (end)
		copy = (struct uf_end){ uf_strdup(arena, end->device), uf_strdup(arena, end->id),
					uf_strdup(arena, end->port) };
	pthread_mutex_unlock(&plotter->lock);
	return copy;
}

static void free_plotter(struct uf_plotter *plotter)
{
	if (plotter->bell >= 0)
		close(plotter->bell);
	free_sight(&plotter->shown);
	free_sight(&plotter->theirs);
	free_sight(&plotter->ours);
	uf_subnet_free(plotter->subnet);
	free(plotter->cuts.items);
	uf_arena_free(&plotter->owners.arena);
	uf_setup_free(plotter->setup);
	pthread_mutex_destroy(&plotter->lock);
	free(plotter);
}

int uf_plotter_start(const struct uf_sync_options *options, struct uf_monitor *monitor,
		     struct uf_plotter **result, struct uf_error *err)
{
	struct uf_plotter *plotter = malloc(sizeof(*plotter));

	if (!plotter)
		return uf_no_memory(err);
	*plotter = (struct uf_plotter){
		.options = *options,
		.monitor = monitor,
		.bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};

	int rc = plotter->bell < 0
			 ? -errno
			 : uf_thread_start(&plotter->thread, "unifabric-plot", run, plotter);

	if (rc < 0) {
		free_plotter(plotter);
		return uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
	}
	*result = plotter;
	return 0;
}

void uf_plotter_stop(struct uf_plotter *plotter)
{
	if (!plotter)
		return;
	pthread_mutex_lock(&plotter->lock);
	plotter->stop = true;
	unlock_and_ring(plotter);
	pthread_join(plotter->thread, NULL);
	free_plotter(plotter);
}
