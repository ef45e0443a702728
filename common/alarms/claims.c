#include "common/alarms/claims.h"

#include "common/alarms/wording.h"
#include "common/base/text.h"
#include "common/derive/peers.h"
#include "common/model/rates.h"

/* A host can write anything into its own status. */
enum { MOST_HOST_SYMPTOMS = 64 };

static const char *const fold_names[UF_N_STALENESSES] = {
	[UF_HOOK_SILENT] = "source-stale-hooks",
	[UF_LLDPD_UNREADABLE] = "source-stale-lldpd",
	[UF_NEIGHBOR_SILENT] = "source-stale-neighbors",
	[UF_SWITCH_SILENT] = "source-stale-switches",
	[UF_SWITCH_UNFOLLOWED] = UF_UNFOLLOWED_ALARM,
};

struct witnessing {
	struct uf_arena *arena, scratch;
	const struct uf_roster *roster;
	const struct uf_witness *witness;
	const struct uf_alarm_config *config;
	struct uf_claims claims;
};

static struct uf_claim new_claim(struct witnessing *w, const char *rule, const char *fabric,
				 struct uf_end at)
{
	return (struct uf_claim){ .name = uf_alarm_name(&w->scratch, rule, &at),
				  .status = { .rule = rule, .fabric = fabric, .at = at },
				  .begun_ms = UF_NEVER };
}

static void concern_host(struct witnessing *w, struct uf_claim *claim, const char *host,
			 bool computes)
{
	uf_strings_add(&w->scratch, &claim->status.hosts, host);
	if (computes)
		uf_strings_add(&w->scratch, &claim->status.unhealthy_hosts, host);
}

static void concern_device(struct witnessing *w, struct uf_claim *claim,
			   const struct uf_witness *device)
{
	if (device->kind == UF_WITNESS_HOST) {
		concern_host(w, claim, device->key, device->computes);
		return;
	}
	claim->status.hosts = uf_switch_hosts(&w->scratch, device, false);
	claim->status.unhealthy_hosts = uf_switch_hosts(&w->scratch, device, true);
}

/* A cable between switches concerns no host, since routing goes round it. */
static struct uf_claim wire_claim(struct witnessing *w, const char *rule,
				  const struct uf_wire *wire)
{
	struct uf_claim claim = new_claim(w, rule, wire->fabric, wire->ends[0]);

	claim.status.peer = wire->ends[1];
	claim.blind = wire->blind;
	if (wire->devices[0] && wire->devices[0]->kind == UF_WITNESS_HOST)
		concern_host(w, &claim, wire->devices[0]->key, wire->computes);
	return claim;
}

/* A newer source may know more rules than we do. */
static void add(struct witnessing *w, struct uf_claim claim)
{
	enum uf_alarm_rule rule = uf_rule_named(claim.status.rule);
	struct uf_rule_config config = { .severity = UF_WARNING };

	if (rule < UF_N_RULES)
		config = w->config->rules[rule];
	if (!config.severity)
		return;
	claim.status.severity = config.severity;
	if (!config.unhealthy)
		claim.status.unhealthy_hosts = (struct uf_strings){ 0 };
	claim.name = uf_strdup(w->arena, claim.name);
	claim.cable = uf_strdup(w->arena, claim.cable);
	uf_adopt(w->arena, &uf_alarm_status_schema, &claim.status);
	UF_APPEND(w->arena, &w->claims, claim);
}

/* Links, hosts and switches that are down */

/* A host that a dead switch has cut off is that switch's affair, even if one more cable is bad. */
static bool claim_host_down(struct witnessing *w)
{
	const struct uf_witness *host = w->witness;
	size_t own = 0;
	bool seen = false, excused = true;

	if (!host->plight.down)
		return false;
	UF_EACH (tie, host->ties) {
		struct uf_wire wire = uf_wire_of_tie(w->roster, tie);

		own += !uf_wire_dead_switch(&wire);
		seen |= !wire.blind;
		excused &= uf_wire_dead_switch(&wire) || uf_wire_is_maintained(w->roster, &wire);
	}
	if (own < MIN(host->ties.n, 2))
		return false;

	struct uf_claim claim =
		new_claim(w, uf_rule_name(UF_RULE_HOST_DOWN), host->ties.items[0].nic->fabric,
			  uf_witness_end(host, NULL));

	claim.blind = !seen;
	claim.status.message = uf_sprintf(&w->scratch, "Host %s has lost every link", host->key);
	concern_device(w, &claim, host);
	if (!excused)
		add(w, claim);
	return true;
}

static void claim_links_down(struct witnessing *w)
{
	UF_EACH (tie, w->witness->ties) {
		if (uf_tie_is_plainly_up(tie))
			continue;

		struct uf_wire wire = uf_wire_of_tie(w->roster, tie);

		if (wire.state != UF_DOWN || uf_wire_dead_switch(&wire) ||
		    uf_wire_is_maintained(w->roster, &wire))
			continue;

		struct uf_claim claim = wire_claim(w, uf_rule_name(UF_RULE_LINK_DOWN), &wire);

		claim.status.message = uf_sprintf(&w->scratch, "The link from %s is down",
						  uf_wire_text(&w->scratch, &wire));
		add(w, claim);
	}
}

static void claim_switch_down(struct witnessing *w)
{
	const struct uf_witness *device = w->witness;
	struct uf_claim claim = new_claim(w, uf_rule_name(UF_RULE_SWITCH_DOWN),
					  uf_witness_fabric(device), uf_witness_end(device, NULL));

	claim.blind = device->plight.blind;
	claim.status.message = uf_dead_switch_text(&w->scratch, device);
	concern_device(w, &claim, device);
	add(w, claim);
}

/* Links that are slow or narrow */

static bool has_mixed_rates(struct uf_ports ports)
{
	const struct uf_port *first[2] = { NULL, NULL };

	UF_EACH (port, ports) {
		const struct uf_port **like = &first[port->peer.kind == UF_PEER_SWITCH];

		if (port->state != UF_UP)
			continue;
		*like = *like ?: port;
		if (!uf_same(port->speed, (*like)->speed) || !uf_same(port->width, (*like)->width))
			return true;
	}
	return false;
}

/* Compute NICs, storage NICs and the switches of each tier may differ by design. */
static int64_t sort_of(const struct uf_tie *tie)
{
	if (tie->nic)
		return uf_tie_computes(tie) ? -1 : -2;
	return tie->far->object ? tie->far->device->verdict.tier : 0;
}

static void claim_link_degraded(struct witnessing *w, const struct uf_tie *tie,
				struct uf_rates rates, const struct uf_rate *rate)
{
	const struct uf_rate *norm =
		uf_compare_with_peers(rates, rate, w->config->rules[UF_RULE_LINK_DEGRADED].count);

	if (!norm)
		return;

	struct uf_wire wire = uf_wire_of_tie(w->roster, tie);
	struct uf_claim claim = wire_claim(w, uf_rule_name(UF_RULE_LINK_DEGRADED), &wire);

	claim.blind = w->witness->plight.blind;
	claim.status.message = uf_sprintf(
		&w->scratch, "The link from %s runs at %s, and its peers on %s at %s",
		uf_wire_text(&w->scratch, &wire),
		uf_rate_text(&w->scratch, rate->width, rate->speed), uf_witness_name(w->witness),
		uf_rate_text(&w->scratch, norm->width, norm->speed));
	if (!uf_wire_is_maintained(w->roster, &wire))
		add(w, claim);
}

static void claim_links_degraded(struct witnessing *w)
{
	struct uf_ports ports = w->witness->device->status.ports;
	struct UF_LIST(const struct uf_tie *) ties = { 0 };
	struct uf_rates rates = { 0 };

	if (!has_mixed_rates(ports))
		return;
	UF_EACH (port, ports) {
		const struct uf_tie *tie =
			port->state == UF_UP ? uf_tie_at(w->witness, port->name) : NULL;

		if (tie) {
			UF_APPEND(&w->scratch, &ties, tie);
			UF_APPEND(&w->scratch, &rates, { port->width, port->speed, sort_of(tie) });
		}
	}
	for (size_t i = 0; !w->scratch.failed && i < ties.n; i++)
		claim_link_degraded(w, ties.items[i], rates, &rates.items[i]);
}

/* Sources */

static const char *condition_text(struct uf_conditions conditions, const char *type)
{
	const struct uf_condition *condition = uf_condition_find(conditions, type);

	return condition ? uf_or(condition->message, uf_or(condition->reason, "")) : "";
}

static void claim_stale(struct witnessing *w)
{
	const struct uf_witness *device = w->witness;
	struct uf_claim claim = new_claim(w, uf_rule_name(UF_RULE_SOURCE_STALE), UF_ETHERNET,
					  uf_witness_end(device, NULL));
	const char *name = uf_witness_name(device);

	claim.begun_ms = device->stale_since_ms;
	if (device->kind == UF_WITNESS_HOST)
		concern_device(w, &claim, device);
	if (uf_roster_folds(w->roster, device->staleness)) {
		claim.name = fold_names[device->staleness];
		claim.folded = device->staleness;
		claim.status.at = (struct uf_end){ 0 };
		claim.status.message = name;
	} else if (device->kind == UF_WITNESS_HOST) {
		claim.status.message =
			uf_sprintf(&w->scratch, "Host %s is stale: %s", name,
				   condition_text(device->host->verdict.conditions, UF_STALE));
	} else {
		claim.status.message =
			uf_sprintf(&w->scratch, "Switch %s is stale: %s", name,
				   condition_text(device->device->status.conditions, UF_CONNECTED));
	}
	add(w, claim);
}

/* A publisher that holds its view back gives up its Lease, so that Stale says nothing new. */
static void claim_fabric(struct witnessing *w)
{
	const char *name = w->witness->key;
	struct uf_conditions conditions = w->witness->fabric->status.conditions;
	bool held = uf_condition_holds(conditions, UF_HELD);

	if (!held && !uf_condition_holds(conditions, UF_STALE))
		return;

	const char *rule = uf_rule_name(held ? UF_RULE_FABRIC_HELD : UF_RULE_SOURCE_STALE);
	struct uf_claim claim = new_claim(w, rule, name, (struct uf_end){ .port = name });

	claim.status.at = (struct uf_end){ 0 };
	claim.status.message =
		held ? uf_sprintf(&w->scratch, "Fabric %s is held: %s", name,
				  condition_text(conditions, UF_HELD))
		     : uf_sprintf(&w->scratch, "Nothing is publishing the fabric %s", name);
	add(w, claim);
}

/* Symptoms */

static bool has_compute_nic(const struct uf_host *host, const char *name)
{
	UF_EACH (nic, host->facts.compute)
		if (uf_same(nic->name, name))
			return true;
	return false;
}

/* A sensor's fault concerns its whole device. A port's never does, even if its cable is unknown. */
static void concern_part(struct witnessing *w, struct uf_claim *claim, const struct uf_wire *wire)
{
	const struct uf_witness *device = wire->devices[0];
	enum uf_alarm_rule rule = uf_rule_named(claim->status.rule);

	if (!device || !device->object)
		return;
	if (device->kind == UF_WITNESS_HOST && has_compute_nic(device->host, wire->ends[0].port)) {
		claim->status.unhealthy_hosts = claim->status.hosts;
	} else if (device->kind == UF_WITNESS_SWITCH && !claim->cable && rule >= UF_RULE_POWER &&
		   rule <= UF_RULE_TEMPERATURE) {
		UF_EACH (port, device->device->status.ports)
			if (uf_same(port->name, wire->ends[0].port))
				return;
		concern_device(w, claim, device);
	}
}

static void claim_symptom(struct witnessing *w, const char *fabric, struct uf_symptom symptom)
{
	const struct uf_witness *source = w->witness;
	bool speaks_for_others = source->kind == UF_WITNESS_FABRIC;
	size_t index;

	/* A host or switch is believed only about itself. */
	if (!speaks_for_others)
		symptom.at = uf_witness_end(source, symptom.at.port);
	if (source->kind == UF_WITNESS_HOST && !symptom.peer.id)
		symptom.peer = (struct uf_end){ 0 };
	if (!symptom.rule || !(symptom.at.device || symptom.at.id) ||
	    (uf_rule_named(symptom.rule) > UF_RULE_TEMPERATURE &&
	     uf_rule_named(symptom.rule) < UF_N_RULES) ||
	    uf_same(symptom.rule, UF_OVERFLOW_RULE))
		return;

	struct uf_wire wire = uf_wire_between(w->roster, fabric, symptom.at, symptom.peer, &index);
	struct uf_claim claim = wire_claim(w, symptom.rule, &wire);

	for (size_t i = 0; i < 2; i++)
		if (wire.devices[i])
			wire.devices[i]->cited |= speaks_for_others;
	claim.status.at = wire.ends[index];
	claim.status.peer = wire.ends[!index];
	claim.status.since_ms = symptom.since_ms;
	claim.status.message = uf_or(symptom.message, symptom.rule);
	uf_strings_add(&w->scratch, &claim.status.counted_by,
		       uf_or(claim.status.at.device, claim.status.at.id));
	if (wire.ends[1].device || wire.ends[1].id)
		claim.cable = uf_wire_text(&w->scratch, &wire);
	/* The links of a switch that dies flap and err as they go. */
	claim.blind = uf_witness_is_blind(w->roster, source, fabric) || uf_wire_dead_switch(&wire);
	concern_part(w, &claim, &wire);
	if (!uf_wire_is_maintained(w->roster, &wire))
		add(w, claim);
}

static void claim_symptoms(struct witnessing *w, const char *fabric, struct uf_symptoms symptoms,
			   size_t most)
{
	symptoms.n = MIN(symptoms.n, most);
	UF_EACH (symptom, symptoms)
		claim_symptom(w, fabric, *symptom);
}

static void claim_all(struct witnessing *w)
{
	const struct uf_witness *witness = w->witness;

	if (witness->kind == UF_WITNESS_SWITCH && witness->plight.down)
		claim_switch_down(w);
	if (!witness->object)
		return;
	if (witness->staleness)
		claim_stale(w);
	if (witness->kind == UF_WITNESS_HOST) {
		if (!claim_host_down(w))
			claim_links_down(w);
		/* A hook that was forgotten leaves its symptoms behind. */
		if (uf_source_find(&witness->host->facts, UF_ETHERNET))
			claim_symptoms(w, UF_ETHERNET, witness->host->telemetry.symptoms,
				       MOST_HOST_SYMPTOMS);
	} else if (witness->kind == UF_WITNESS_SWITCH) {
		claim_links_down(w);
		if (!witness->plight.down)
			claim_links_degraded(w);
		claim_symptoms(w, uf_witness_fabric(witness), witness->device->telemetry.symptoms,
			       SIZE_MAX);
	} else {
		claim_fabric(w);
		claim_symptoms(w, witness->key, witness->fabric->telemetry.symptoms, SIZE_MAX);
	}
}

struct uf_claims uf_claims_of(struct uf_arena *arena, const struct uf_roster *roster,
			      const struct uf_witness *witness,
			      const struct uf_alarm_config *config)
{
	struct witnessing w = { arena, .roster = roster, .witness = witness, .config = config };

	if (!witness->plight.maintained)
		claim_all(&w);
	arena->failed |= w.scratch.failed;
	uf_arena_free(&w.scratch);
	return w.claims;
}
