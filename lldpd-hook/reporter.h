/* Joins the inventory, the links and lldpd's listing into a report, and offers it when it differs
 * from the last. It follows the kernel's link events on a thread of its own, so that a lost carrier
 * never waits for sysfs or lldpd. Those are read by one other thread, which calls these functions.
 */
#pragma once

#include "k8s-sync/sync.h"
#include "lldpd-hook/listing.h"

struct uf_reporter;

/* 'sync' must outlive the reporter. */
int uf_reporter_start(struct uf_sync *sync, struct uf_reporter **reporter, struct uf_error *err);

/* Accepts NULL. */
void uf_reporter_stop(struct uf_reporter *reporter);

/* An eventfd that is raised when the inventory should be read and set again. */
int uf_reporter_fd(const struct uf_reporter *reporter);

/* Returns a copy of the report last offered, or NULL if there is none or memory ran out. */
struct uf_report *uf_reporter_last(struct uf_reporter *reporter);

/* Copies an inventory that was read from 'sysfs_root', and reads its links. It offers nothing: the
 * listing that goes with it does. A failure leaves the old one in force. */
int uf_reporter_set_inventory(struct uf_reporter *reporter, const struct uf_report *inventory,
			      const char *sysfs_root, struct uf_error *err);

/* Copies 'checkup', which goes with every report from now on. */
int uf_reporter_set_checkup(struct uf_reporter *reporter, struct uf_checkup checkup,
			    struct uf_error *err);

/* Takes ownership of 'listing'. 'problem' says why it is empty, or is NULL. Nothing is offered
 * until there is both an inventory and a listing. */
void uf_reporter_set_listing(struct uf_reporter *reporter, struct uf_listing listing,
			     const char *problem);
