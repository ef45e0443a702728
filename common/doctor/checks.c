#include "common/doctor/nic-visit.h"

static const struct {
	const char *name;
	uf_nic_check *run;
	bool ethernet_only;
} checks[] = {
	{ UF_CHECK_LINK, uf_check_link, false },
	{ UF_CHECK_NEIGHBOR, uf_check_neighbor, true },
	{ "speed", uf_check_speed, false },
	{ "bond-switch", uf_check_bond, true },
	{ "roce-gid", uf_check_gids, true },
	{ "mtu", uf_check_mtu, true },
	{ "pfc", uf_check_pfc, true },
	{ "dscp", uf_check_dscp, true },
	{ "gpu-distance", uf_check_gpu, false },
	{ "adaptive-routing", uf_check_adaptive_routing, false },
};

void uf_nic_say(struct uf_nic_visit *v, struct uf_diagnosis said)
{
	said.check = v->check;
	said.subject = uf_strdup(v->arena, said.subject ?: v->end->name);
	said.evidence = uf_strdup(v->arena, said.evidence);
	UF_EACH (earlier, v->said)
		if (uf_same(earlier->check, said.check) && uf_same(earlier->subject, said.subject))
			return;
	UF_APPEND(v->arena, &v->said, said);
}

bool uf_nic_needs_switch(struct uf_nic_visit *v, const char *message)
{
	if (v->end->nic && v->end->nic->seen.neighbor.switch_id)
		return true;
	UF_NIC_CANNOT_TELL(v, .message = message, .evidence = "no switch is known from LLDP",
			   .remedy = "See what the check 'neighbor' says");
	return false;
}

const char *uf_nic_switch_port(struct uf_nic_visit *v, const struct uf_machine_nic *nic)
{
	const struct uf_neighbor *neighbor = &nic->seen.neighbor;

	return uf_sprintf(v->arena, "port %s of %s", uf_or(neighbor->port, "?"),
			  uf_or(neighbor->hostname, neighbor->switch_id));
}

const char *uf_nic_port_name(struct uf_nic_visit *v, const struct uf_rdma_port *port)
{
	return uf_sprintf(v->arena, "%s:%d", port->device, port->number);
}

bool uf_nic_has_address(const struct uf_nic_visit *v, struct uf_strings interfaces)
{
	UF_EACH (netdev, v->machine->netdevs)
		if (netdev->addresses.n && uf_strings_have(interfaces, netdev->name))
			return true;
	return false;
}

bool uf_nic_may_tag(const struct uf_machine_nic *nic, const char *interface)
{
	return !uf_same(interface, nic->seen.name) && !uf_same(interface, nic->seen.bond);
}

static void add_end(struct uf_nic_visit *v, struct uf_nic_end end)
{
	if (end.down)
		end.speed_mbps = 0;
	if (end.role != UF_NIC_IGNORED)
		UF_APPEND(v->arena, &v->ends, end);
}

static void add_ends(struct uf_nic_visit *v, const struct uf_rdma_port *port)
{
	bool has_nic = false;

	UF_EACH (nic, v->machine->nics)
		if (port->ethernet && uf_port_uses(port, nic)) {
			add_end(v, (struct uf_nic_end){ nic->seen.name, nic, port, nic->role,
							!nic->seen.carrier, nic->speed_mbps });
			has_nic = true;
		}
	if (!has_nic)
		add_end(v, (struct uf_nic_end){ uf_nic_port_name(v, port), NULL, port, port->role,
						uf_same(port->state, "DOWN"), port->rate_mbps });
}

static bool is_alike(const struct uf_diagnosis *a, const struct uf_diagnosis *b)
{
	return a == b || (a->severity == UF_INFO && b->severity == UF_INFO &&
			  a->unknown == b->unknown && uf_same(a->check, b->check) &&
			  uf_same(a->message, b->message) && uf_same(a->remedy, b->remedy));
}

/* Those that are like 'first', and have this 'evidence' unless that is NULL. */
static const char *join_subjects(struct uf_nic_visit *v, const struct uf_diagnosis *first,
				 const char *evidence)
{
	struct uf_strings subjects = { 0 };

	UF_EACH (said, v->said)
		if (is_alike(first, said) && (!evidence || uf_same(said->evidence, evidence)))
			uf_strings_add(v->arena, &subjects, said->subject);
	return uf_strings_join(v->arena, subjects, UF_SUBJECT_SEPARATOR);
}

/* Hands over 'first' with all that are like it, unless an earlier one has taken it along. */
static void fold(struct uf_exam *exam, struct uf_nic_visit *v, const struct uf_diagnosis *first)
{
	struct uf_diagnosis folded = *first;
	struct uf_strings evidence = { 0 };

	UF_EACH (said, v->said) {
		if (!is_alike(first, said))
			continue;
		if (said < first)
			return;
		if (!uf_strings_have(evidence, said->evidence))
			uf_strings_add(v->arena, &evidence, said->evidence);
	}
	if (evidence.n > 1) {
		UF_EACH (text, evidence)
			*text = uf_sprintf(v->arena, "%s: %s", join_subjects(v, first, *text),
					   *text);
		if (!v->arena->failed)
			folded.evidence = uf_strings_join(v->arena, evidence, "; ");
	}
	folded.subject = join_subjects(v, first, NULL);
	UF_APPEND(exam->arena, &exam->diagnoses, folded);
}

void uf_examine_machine(struct uf_exam *exam, const struct uf_machine *machine)
{
	struct uf_nic_visit v = { .arena = exam->arena, .machine = machine };

	UF_EACH (port, machine->ports)
		add_ends(&v, port);
	for (size_t i = 0; i < UF_COUNT(checks); i++)
		UF_EACH (end, v.ends) {
			v.check = checks[i].name;
			v.end = end;
			if ((!end->down || checks[i].run == uf_check_link) &&
			    (end->port->ethernet || !checks[i].ethernet_only) && !v.arena->failed)
				checks[i].run(&v);
		}
	UF_EACH (said, v.said)
		if (!v.arena->failed)
			fold(exam, &v, said);
}
