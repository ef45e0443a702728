/* The NIC's PFC and DSCP settings against those that its switch announces by DCBX. */
#include "common/doctor/nic-visit.h"

enum { BY_ETHERTYPE = 1, BY_UDP_PORT = 3, BY_ANY_PORT = 4, BY_DSCP = 5 };
enum { ROCE_ETHERTYPE = 0x8915, ROCE_UDP_PORT = 4791, PRIORITIES = 8 };

#define NO_PRIORITY (-1)

static bool has(unsigned priorities, int priority)
{
	return priority >= 0 && priority < PRIORITIES && priorities & 1U << priority;
}

static int priority_of(const struct uf_dcb *dcb, int selector, int protocol)
{
	UF_EACH (app, dcb->apps)
		if (app->selector == selector && app->protocol == protocol)
			return app->priority;
	return NO_PRIORITY;
}

static int roce_priority(const struct uf_dcb *dcb)
{
	int priority = priority_of(dcb, BY_UDP_PORT, ROCE_UDP_PORT);

	if (priority == NO_PRIORITY)
		priority = priority_of(dcb, BY_ANY_PORT, ROCE_UDP_PORT);
	return priority == NO_PRIORITY ? priority_of(dcb, BY_ETHERTYPE, ROCE_ETHERTYPE) : priority;
}

/* Each priority of the set with 'suffix' after it, or 'none'. */
static const char *spell(struct uf_nic_visit *v, unsigned priorities, const char *suffix,
			 const char *none)
{
	struct uf_strings words = { 0 };

	for (int i = 0; i < PRIORITIES; i++)
		if (has(priorities, i))
			uf_strings_add(v->arena, &words, uf_sprintf(v->arena, "%d%s", i, suffix));
	return uf_or(uf_strings_join(v->arena, words, " "), none);
}

static const char *spell_pfc(struct uf_nic_visit *v, const struct uf_dcb *dcb)
{
	return dcb->pfc_known ? spell(v, dcb->pfc_enabled, "", "none") : "not known";
}

static const char *describe_pfc(struct uf_nic_visit *v, const struct uf_machine_nic *nic)
{
	return uf_sprintf(v->arena, "the switch's PFC priorities are %s, and the NIC's are %s",
			  spell_pfc(v, &nic->neighbor_dcb), spell_pfc(v, &nic->dcb));
}

/* Switches often keep more priorities lossless than a host uses, so only RoCE's has to agree. */
static void compare_pfc(struct uf_nic_visit *v, const struct uf_machine_nic *nic)
{
	unsigned ours = nic->dcb.pfc_enabled, theirs = nic->neighbor_dcb.pfc_enabled;
	int roce = roce_priority(&nic->neighbor_dcb);
	const char *both = describe_pfc(v, nic);

	if (ours == theirs)
		return;
	if (roce == NO_PRIORITY ? ours & theirs : !has(ours ^ theirs, roce)) {
		UF_NIC_SAY(
			v, UF_INFO, .message = "PFC differs from the switch's in some priorities",
			.evidence = both, .remedy = "Nothing, as long as RoCE uses none of those");
		return;
	}
	UF_NIC_SAY(v, UF_WARNING,
		   .message = uf_sprintf(v->arena, "RoCE on %s is not lossless: %s", nic->seen.name,
					 both),
		   .evidence = uf_sprintf(v->arena, "the driver's DCB settings, and DCBX from %s",
					  uf_nic_switch_port(v, nic)),
		   .remedy = uf_sprintf(v->arena,
					"Change the switch port, or follow it: dcb pfc set dev %s "
					"prio-pfc all:off%s%s",
					uf_shell_word(v->arena, nic->seen.name), theirs ? " " : "",
					spell(v, theirs, ":on", "")));
}

void uf_check_pfc(struct uf_nic_visit *v)
{
	const struct uf_machine_nic *nic = v->end->nic;
	const char *unknown = "Whether PFC agrees with the switch is not known";

	if (!uf_nic_needs_switch(v, unknown))
		return;
	if (!nic->dcb.pfc_known || !nic->neighbor_dcb.pfc_known)
		UF_NIC_CANNOT_TELL(v, .message = unknown, .evidence = describe_pfc(v, nic),
				   .remedy =
					   nic->dcb.pfc_known
						   ? "Let the switch send the PFC TLV of IEEE DCBX"
						   : "dcb pfc show dev NIC");
	else
		compare_pfc(v, nic);
}

static bool maps_dscp(const struct uf_dcb *dcb)
{
	UF_EACH (app, dcb->apps)
		if (app->selector == BY_DSCP)
			return true;
	return false;
}

/* A NIC trusts DSCP once it has an entry. It gives the others the priority in their top bits. */
static int dscp_priority(const struct uf_dcb *dcb, int dscp)
{
	int priority = priority_of(dcb, BY_DSCP, dscp);

	return priority == NO_PRIORITY && maps_dscp(dcb) ? dscp >> 3 : priority;
}

static const char *advise_dscp(struct uf_nic_visit *v, const char *entries)
{
	return uf_sprintf(v->arena, "dcb app replace dev %s dscp-prio %s",
			  uf_shell_word(v->arena, v->end->name), entries);
}

static void compare_dscp(struct uf_nic_visit *v, const struct uf_machine_nic *nic)
{
	unsigned lossless = nic->dcb.pfc_enabled | nic->neighbor_dcb.pfc_enabled;
	struct uf_strings entries = { 0 };
	bool harmful = false;

	UF_EACH (app, nic->neighbor_dcb.apps) {
		int ours = dscp_priority(&nic->dcb, app->protocol);

		if (app->selector != BY_DSCP || ours == app->priority)
			continue;
		harmful |= has(lossless, app->priority);
		uf_strings_add(v->arena, &entries,
			       uf_sprintf(v->arena, "%d:%d", app->protocol, app->priority));
	}
	if (!entries.n)
		return;

	const char *list = uf_strings_join(v->arena, entries, " ");
	const char *evidence = uf_sprintf(
		v->arena, "the switch has DSCP:PRIORITY %s, and the NIC %s", list,
		maps_dscp(&nic->dcb) ? "other priorities for them" : "does not trust DSCP");

	if (harmful)
		UF_NIC_SAY(v, UF_WARNING,
			   .message = uf_sprintf(v->arena,
						 "%s and its switch disagree on which DSCP values "
						 "are lossless",
						 nic->seen.name),
			   .evidence = evidence, .remedy = advise_dscp(v, list));
	else
		UF_NIC_SAY(v, UF_INFO,
			   .message = "DSCP values have other priorities than on the switch, which "
				      "keeps none of them lossless",
			   .evidence = evidence,
			   .remedy =
				   "To follow it: dcb app replace dev NIC dscp-prio DSCP:PRIORITY");
}

/* Without DSCP, only a VLAN tag can carry a priority. */
static bool can_carry_priority(const struct uf_machine_nic *nic)
{
	UF_EACH (interface, nic->seen.interfaces)
		if (uf_nic_may_tag(nic, *interface))
			return true;
	return maps_dscp(&nic->dcb);
}

/* Few switches announce their DSCP values. More say which priority RoCE is to have. */
void uf_check_dscp(struct uf_nic_visit *v)
{
	const struct uf_machine_nic *nic = v->end->nic;
	const char *unknown = "Whether DSCP values have the switch's priorities is not known";

	if (!uf_nic_needs_switch(v, unknown))
		return;

	int roce = roce_priority(&nic->neighbor_dcb);

	if (!nic->dcb.apps_known)
		UF_NIC_CANNOT_TELL(v, .message = unknown,
				   .evidence = "the driver reports no application priorities",
				   .remedy = "dcb app show dev NIC");
	else if (maps_dscp(&nic->neighbor_dcb))
		compare_dscp(v, nic);
	else if (roce > 0 && has(nic->neighbor_dcb.pfc_enabled, roce) && !can_carry_priority(nic))
		UF_NIC_SAY(v, UF_WARNING,
			   .message = uf_sprintf(v->arena,
						 "The switch keeps RoCE lossless on priority %d, "
						 "but %s neither trusts DSCP nor has a VLAN",
						 roce, nic->seen.name),
			   .evidence = uf_sprintf(v->arena,
						  "the driver has no DSCP entry; DCBX from %s",
						  uf_nic_switch_port(v, nic)),
			   .remedy = uf_sprintf(v->arena,
						"With the DSCP that your RoCE traffic has: %s",
						advise_dscp(v, uf_sprintf(v->arena, "%d:%d",
									  roce << 3 | 2, roce))));
	else
		UF_NIC_CANNOT_TELL(v, .message = unknown,
				   .evidence = "the switch announces no DSCP values",
				   .remedy = "Compare its QoS settings with: dcb app show dev NIC");
}
