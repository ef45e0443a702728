#include "common/ethernet/findings.h"

#include <string.h>

#include "common/base/text.h"

/* These come with each report, and not with a checkup. */
static bool is_about_neighbors(const char *check)
{
	return uf_same(check, "several-switches") || uf_same(check, "nameless-neighbor") ||
	       uf_same(check, "too-many-neighbors");
}

static bool is_listed(struct uf_findings findings, const struct uf_finding *finding)
{
	UF_EACH (other, findings)
		if (uf_same(other->check, finding->check) &&
		    uf_same(other->subject, finding->subject))
			return true;
	return false;
}

/* Whether 'subject' is a NIC that has no carrier, or a device or DEVICE:PORT with only such NICs.
 * The NIC's state says all that there is to say of it. */
static bool is_down(const struct uf_report *report, const char *subject)
{
	size_t length = strcspn(subject, ":");
	bool named = false, carrier = false;

	UF_EACH (nic, report->nics) {
		const char *device = uf_or(nic->rdma_device, "");

		if (uf_strings_have(nic->interfaces, subject) ||
		    (strlen(device) == length && !strncmp(device, subject, length))) {
			named = true;
			carrier |= nic->carrier;
		}
	}
	return named && !carrier;
}

static bool is_hidden(const struct uf_report *report, const struct uf_finding *old)
{
	const struct uf_checkup *checkup = &report->checkup;
	struct uf_finding link = { .check = UF_CHECK_LINK, .subject = old->subject };

	if (uf_after(old->check, "ceph-") ? checkup->ceph_unread
					  : is_listed(checkup->unknown, &link))
		return true;
	return !checkup->done || is_listed(checkup->unknown, old) ||
	       is_down(report, uf_or(old->subject, "?"));
}

static int compare_gravity(const void *a, const void *b)
{
	const struct uf_finding *x = a, *y = b;

	return UF_ORDER(y->severity, x->severity)
		       ?: uf_text_compare(x->check, y->check)
		       ?: uf_text_compare_natural(x->subject, y->subject);
}

void uf_checkup_publish(struct uf_arena *arena, struct uf_host_facts *facts,
			const struct uf_report *report, const struct uf_host_facts *before)
{
	const struct uf_checkup *checkup = &report->checkup;
	struct uf_findings all = { 0 };

	UF_EACH (finding, checkup->findings)
		if (!is_down(report, finding->subject) && !is_listed(all, finding))
			UF_APPEND(arena, &all, *finding);
	UF_EACH (old, before->findings)
		if (!is_about_neighbors(old->check) && is_hidden(report, old) &&
		    !is_listed(all, old))
			UF_APPEND(arena, &all, *old);
	UF_SORT(all, compare_gravity);
	all.n = MIN(all.n, UF_FINDING_LIMIT);
	UF_EACH (finding, all)
		if (!is_listed(facts->findings, finding))
			UF_APPEND(arena, &facts->findings, *finding);

	bool unknown = !checkup->done || (checkup->ceph_unread && !checkup->ceph.devices.n);

	facts->ceph = unknown ? before->ceph : checkup->ceph;
}
