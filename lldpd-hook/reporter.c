#include "lldpd-hook/reporter.h"

#include <bsd/string.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/host/inventory.h"
#include "common/host/links.h"
#include "k8s-sync/thread.h"

struct uf_reporter {
	struct uf_sync *sync;
	pthread_t thread;
	bool running;
	int outdated_fd, stop_fd;

	pthread_mutex_t lock; /* Guards the rest. */
	struct uf_links *links;
	struct uf_report *inventory, *offered;
	const char *sysfs_root; /* In the inventory's arena. */
	bool listed;
	struct uf_listing listing;
	struct uf_error problem;
	struct uf_checkup checkup;
	struct uf_arena checkup_arena;
};

static struct uf_strings addresses_of(struct uf_arena *arena, const struct uf_links *links,
				      struct uf_strings interfaces)
{
	struct uf_strings addresses = { 0 };

	UF_EACH (name, interfaces) {
		const struct uf_interface *link = uf_links_find(links, *name);

		for (size_t i = 0; link && i < link->addresses.n; i++)
			uf_strings_add(arena, &addresses, link->addresses.items[i]);
	}
	return addresses;
}

/* Returns a report that borrows from the reporter's other parts. */
static struct uf_report *compose(const struct uf_reporter *reporter)
{
	struct uf_report *report = uf_report_clone(reporter->inventory);
	struct uf_strings own_ids = { 0 };

	if (!report)
		return NULL;

	struct uf_arena *arena = &report->arena;

	uf_strings_add(arena, &own_ids, reporter->listing.chassis_id);
	UF_EACH (nic, report->nics) {
		const struct uf_interface *link = uf_links_find(reporter->links, nic->name);

		nic->carrier = link && link->carrier;
		nic->addresses = addresses_of(arena, reporter->links, nic->interfaces);
		uf_strings_add(arena, &own_ids, link ? link->mac : NULL);
	}
	UF_EACH (nic, report->nics)
		if (nic->carrier)
			nic->neighbor = uf_neighbor_choose(
				arena, nic->name, uf_listing_heard(&reporter->listing, nic->name),
				own_ids, &report->findings);
	UF_EACH (adapter, report->adapters)
		adapter->addresses = addresses_of(arena, reporter->links, adapter->interfaces);
	report->lldpd_problem = uf_or(reporter->problem.text, NULL);
	report->checkup = reporter->checkup;
	return report;
}

static void log_nic(const struct uf_seen_nic *nic, const struct uf_report *before)
{
	const struct uf_neighbor *neighbor = &nic->neighbor;

	for (size_t i = 0; before && i < before->nics.n; i++) {
		const struct uf_seen_nic *old = &before->nics.items[i];

		if (uf_same(old->name, nic->name) && old->carrier == nic->carrier &&
		    uf_same(old->neighbor.switch_id, neighbor->switch_id) &&
		    uf_same(old->neighbor.port, neighbor->port))
			return;
	}
	if (neighbor->switch_id)
		uf_log(UF_LOG_INFO, "%s hears %s (%s), port %s", nic->name,
		       uf_or(neighbor->hostname, "a switch"), neighbor->switch_id,
		       uf_or(neighbor->port, "unknown"));
	else
		uf_log(UF_LOG_INFO, "%s %s", nic->name,
		       nic->carrier ? "has carrier, and hears no switch" : "is down");
}

/* Returns false if memory ran out. */
static bool offer_if_new(struct uf_reporter *reporter, const struct uf_report *draft)
{
	if (reporter->offered && uf_report_equal(draft, reporter->offered))
		return true;

	struct uf_report *given = uf_report_clone(draft), *kept = uf_report_clone(draft);

	if (!given || !kept) {
		uf_report_free(given);
		uf_report_free(kept);
		return false;
	}
	uf_sync_offer_report(reporter->sync, given);
	UF_EACH (nic, kept->nics)
		if (!nic->carrier || !kept->lldpd_problem)
			log_nic(nic, reporter->offered);
	uf_report_free(reporter->offered);
	reporter->offered = kept;
	return true;
}

static void offer(struct uf_reporter *reporter)
{
	if (!reporter->inventory || !reporter->listed)
		return;

	struct uf_report *draft = compose(reporter);

	if (!draft || draft->arena.failed || !offer_if_new(reporter, draft))
		eventfd_write(reporter->outdated_fd, 1);
	uf_report_free(draft);
}

static bool may_be_ours(void *context, const char *interface)
{
	const struct uf_reporter *reporter = context;

	return reporter->inventory &&
	       uf_inventory_may_gain(reporter->sysfs_root, reporter->inventory, interface);
}

static void *follow_links(void *context)
{
	struct uf_reporter *reporter = context;
	struct pollfd fds[] = { { .fd = reporter->stop_fd, .events = POLLIN },
				{ .fd = uf_links_fd(reporter->links), .events = POLLIN } };

	while (poll(fds, UF_COUNT(fds), -1) < 0 || !fds[0].revents) {
		pthread_mutex_lock(&reporter->lock);
		if (uf_links_drain(reporter->links, may_be_ours, reporter)) {
			offer(reporter);
			eventfd_write(reporter->outdated_fd, 1);
		}
		pthread_mutex_unlock(&reporter->lock);
	}
	return NULL;
}

int uf_reporter_set_inventory(struct uf_reporter *reporter, const struct uf_report *inventory,
			      const char *sysfs_root, struct uf_error *err)
{
	struct uf_report *spare = uf_report_clone(inventory);

	if (!spare)
		return uf_no_memory(err);

	struct uf_strings names = uf_inventory_interfaces(&spare->arena, spare);
	const char *root = uf_strdup(&spare->arena, sysfs_root);

	pthread_mutex_lock(&reporter->lock);

	int rc = spare->arena.failed ? uf_no_memory(err)
				     : uf_links_watch(reporter->links, names, err);

	if (!rc) {
		struct uf_report *old = reporter->inventory;

		reporter->inventory = spare;
		reporter->sysfs_root = root;
		spare = old;
	}
	pthread_mutex_unlock(&reporter->lock);
	uf_report_free(spare);
	return rc;
}

void uf_reporter_set_listing(struct uf_reporter *reporter, struct uf_listing listing,
			     const char *problem)
{
	pthread_mutex_lock(&reporter->lock);
	uf_arena_free(&reporter->listing.arena);
	reporter->listing = listing;
	reporter->listed = true;
	strlcpy(reporter->problem.text, uf_or(problem, ""), sizeof(reporter->problem.text));
	offer(reporter);
	pthread_mutex_unlock(&reporter->lock);
}

int uf_reporter_set_checkup(struct uf_reporter *reporter, struct uf_checkup checkup,
			    struct uf_error *err)
{
	struct uf_arena arena = { 0 };

	uf_adopt(&arena, &uf_checkup_schema, &checkup);
	if (arena.failed) {
		uf_arena_free(&arena);
		return uf_no_memory(err);
	}
	pthread_mutex_lock(&reporter->lock);
	uf_arena_free(&reporter->checkup_arena);
	reporter->checkup_arena = arena;
	reporter->checkup = checkup;
	offer(reporter);
	pthread_mutex_unlock(&reporter->lock);
	return 0;
}

struct uf_report *uf_reporter_last(struct uf_reporter *reporter)
{
	pthread_mutex_lock(&reporter->lock);

	struct uf_report *report = reporter->offered ? uf_report_clone(reporter->offered) : NULL;

	pthread_mutex_unlock(&reporter->lock);
	return report;
}

int uf_reporter_fd(const struct uf_reporter *reporter)
{
	return reporter->outdated_fd;
}

static int start(struct uf_reporter *reporter, struct uf_error *err)
{
	reporter->outdated_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	reporter->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (reporter->outdated_fd < 0 || reporter->stop_fd < 0)
		return uf_fail(err, -errno, "eventfd: %m");

	int rc = uf_links_open(&reporter->links, err);

	if (rc < 0)
		return rc;
	rc = uf_thread_start(&reporter->thread, "unifabric-links", follow_links, reporter);
	reporter->running = !rc;
	return rc ? uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc)) : 0;
}

int uf_reporter_start(struct uf_sync *sync, struct uf_reporter **reporter, struct uf_error *err)
{
	struct uf_reporter *new = malloc(sizeof(*new));

	if (!new)
		return uf_no_memory(err);
	*new = (struct uf_reporter){ .sync = sync, .lock = PTHREAD_MUTEX_INITIALIZER };

	int rc = start(new, err);

	if (rc < 0)
		uf_reporter_stop(new);
	else
		*reporter = new;
	return rc;
}

void uf_reporter_stop(struct uf_reporter *reporter)
{
	if (!reporter)
		return;
	if (reporter->running) {
		eventfd_write(reporter->stop_fd, 1);
		pthread_join(reporter->thread, NULL);
	}
	if (reporter->stop_fd >= 0)
		close(reporter->stop_fd);
	if (reporter->outdated_fd >= 0)
		close(reporter->outdated_fd);
	uf_links_close(reporter->links);
	uf_report_free(reporter->inventory);
	uf_report_free(reporter->offered);
	uf_arena_free(&reporter->listing.arena);
	uf_arena_free(&reporter->checkup_arena);
	free(reporter);
}
