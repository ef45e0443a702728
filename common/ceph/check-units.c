/* Whether systemd and the container let a daemon use RDMA. */
#include <inttypes.h>

#include "common/base/timing.h"
#include "common/ceph/visit.h"

/* How long a link, a bond and their GIDs are given to come up, and one start to finish. */
#define SLOW_START_MS (2 * UF_MINUTE)
#define ONE_START_MS (90 * UF_SECOND)

static const char *subject_of(const struct uf_ceph_daemon *daemon)
{
	return daemon->unit.name ?: daemon->type;
}

static const char *edit(struct uf_ceph_visit *v, const char *lines)
{
	const char *unit = v->daemon->unit.name;

	return UF_TEXT(v, "Run 'systemctl edit %s', add %s, and restart the daemons",
		       unit ?: "UNIT", lines);
}

static const char *lift_memlock(struct uf_ceph_visit *v)
{
	if (v->daemon->fsid)
		return "Add \"--ulimit=memlock=-1:-1\" to extra_container_args in the service's "
		       "spec, and redeploy it";
	return edit(v, "LimitMEMLOCK=infinity under [Service]");
}

/* A process's own limit is the truth, but a file's is what the next start gets. */
static void check_memlock(struct uf_ceph_visit *v, bool unit_known)
{
	const struct uf_ceph_daemon *daemon = v->daemon;
	struct uf_ceph_limit running = daemon->running_memlock, set = { 0 };

	if (daemon->fsid)
		set = daemon->container_memlock;
	else if (unit_known)
		set = daemon->unit.memlock_bytes;

	bool lifted = set.place && set.value == UF_CEPH_UNLIMITED;
	struct uf_ceph_limit limit = set.place && (!lifted || !running.place) ? set : running;
	const char *evidence =
		limit.place ? UF_TEXT(v, "%" PRId64 " KiB, by %s", limit.value >> 10, limit.place)
			    : "no file sets LimitMEMLOCK, and systemd's default is 8 MiB or less";

	if (limit.place && limit.value == UF_CEPH_UNLIMITED)
		return;
	if (limit.place || (unit_known && !daemon->fsid))
		UF_CEPH_WARN(
			v, .check = "ceph-memlock", .subject = subject_of(daemon),
			.message = "Locked memory is capped, so registering RDMA buffers can fail",
			.evidence = evidence,
			.remedy = lifted ? "Run 'systemctl daemon-reload' and restart the daemons: "
					   "their files already lift the limit"
					 : lift_memlock(v));
	else
		UF_CEPH_CANNOT_TELL(v, .check = "ceph-memlock", .subject = subject_of(daemon),
				    .message = "Whether locked memory is capped is not known",
				    .evidence = daemon->fsid
							? "no process was found, and no --ulimit "
							  "memlock for the container"
							: "no process or unit could be read",
				    .remedy = lift_memlock(v));
}

static const char *cite(struct uf_ceph_visit *v, const char *key, struct uf_ceph_limit limit,
			bool span)
{
	const char *number = limit.value == UF_CEPH_UNLIMITED ? "infinity"
			     : span ? UF_TEXT(v, "%gs", (double)limit.value / UF_SECOND)
				    : UF_TEXT(v, "%" PRId64, limit.value);

	return UF_TEXT(v, "%s=%s (%s)", key, number, uf_or(limit.place, "systemd's default"));
}

/* A daemon that finds no device fails at once, so its starts are RestartSec apart. systemd gives up
 * when it is to be started more than StartLimitBurst times in one interval. */
static void check_restarts(struct uf_ceph_visit *v)
{
	const struct uf_ceph_unit *unit = &v->daemon->unit;
	double lasts_ms = (double)unit->burst.value * (double)unit->restart_ms.value;

	if (!unit->restarts.value)
		UF_CEPH_WARN(
			v, .check = "ceph-restart", .subject = unit->name,
			.message =
				"A daemon that starts before its RDMA device is not started again",
			.evidence = UF_TEXT(v, "Restart is neither on-failure nor always (%s)",
					    uf_or(unit->restarts.place, "systemd's default")),
			.remedy = edit(v, "Restart=on-failure and RestartSec=10 under [Service]"));
	else if (unit->burst.value && unit->interval_ms.value &&
		 lasts_ms <= (double)unit->interval_ms.value && lasts_ms < SLOW_START_MS)
		UF_CEPH_WARN(
			v, .check = "ceph-restart", .subject = unit->name,
			.message = UF_TEXT(v,
					   "systemd gives up on a daemon whose RDMA device takes "
					   "more than %g s to come up",
					   lasts_ms / UF_SECOND),
			.evidence = UF_TEXT(v, "%s, %s, %s",
					    cite(v, "StartLimitBurst", unit->burst, false),
					    cite(v, "StartLimitInterval", unit->interval_ms, true),
					    cite(v, "RestartSec", unit->restart_ms, true)),
			.remedy = edit(v, "StartLimitBurst=20 and RestartSec=10 under [Service]"));
	else if (unit->timeout_ms.value && unit->timeout_ms.value < ONE_START_MS)
		UF_CEPH_WARN(v, .check = "ceph-restart", .subject = unit->name,
			     .message = "systemd may kill a daemon that is slow to set up RDMA",
			     .evidence = cite(v, "TimeoutStartSec", unit->timeout_ms, true),
			     .remedy = edit(v, "TimeoutStartSec=200 under [Service]"));
}

void uf_ceph_check_unit(struct uf_ceph_visit *v)
{
	const struct uf_ceph_unit *unit = &v->daemon->unit;
	bool known = unit->name && !unit->incomplete;

	check_memlock(v, known);
	if (!known) {
		UF_CEPH_CANNOT_TELL(
			v, .check = "ceph-restart", .subject = subject_of(v->daemon),
			.message = "Whether a daemon outlasts a slow RDMA start is not known",
			.evidence = "no systemd unit could be read",
			.remedy = "Run this as root on the daemon's host");
		return;
	}
	check_restarts(v);
	if (unit->private_devices.value)
		UF_CEPH_WARN(v, .check = "ceph-device", .subject = unit->name,
			     .message = "The unit hides /dev/infiniband from the daemon",
			     .evidence = UF_TEXT(v, "PrivateDevices is on (%s)",
						 unit->private_devices.place),
			     .remedy = edit(v, "PrivateDevices=no under [Service]"));
}
