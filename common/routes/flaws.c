/* An audit in words. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/routes/audit.h"
#include "common/routes/path.h"
#include "common/routes/terminals.h"

struct teller {
	struct uf_arena *arena;
	const struct uf_route_audit *audit;
	const struct uf_cabling *cabling;
	struct uf_flaws *flaws;
	struct uf_map cables; /* By the GUID of a host's port. */
};

static const char *plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

static struct uf_end switch_port(const struct teller *teller, const char *id, const char *port)
{
	const struct uf_cabled_switch *device = uf_cabling_find(teller->cabling, id);

	return (struct uf_end){ device ? device->name : id, id, port };
}

static const char *host_port(const struct teller *teller, const char *guid)
{
	const struct uf_cable *cable = uf_map_get(&teller->cables, guid);

	if (!cable || uf_same(cable->b.device, cable->b.id))
		return uf_or(guid, "");
	return uf_end_text(teller->arena,
			   &(struct uf_end){ cable->b.device, .port = cable->b.port });
}

static void tell(struct teller *teller, struct uf_flaw flaw)
{
	flaw.fabric = teller->audit->fabric;
	if (!flaw.at.id)
		flaw.subject = flaw.fabric;
	UF_APPEND(teller->arena, teller->flaws, flaw);
}

static void tell_fault(struct teller *teller, const struct uf_route_fault *fault)
{
	bool loop = fault->fate == UF_LOOP;
	const char *from = host_port(teller, fault->from), *to = host_port(teller, fault->to);
	const char *message =
		uf_sprintf(teller->arena,
			   "It %s. That cuts %" PRId64
			   " pair%s of host ports, such as %s to %s (LID %" PRId64 ").",
			   uf_fate_phrase(fault->fate), fault->pairs, plural(fault->pairs), from,
			   to, fault->lid);

	tell(teller,
	     (struct uf_flaw){
		     .check = loop ? UF_CHECK_ROUTING_LOOP : UF_CHECK_UNREACHABLE,
		     .severity = UF_CRITICAL,
		     .title = loop ? "Routes that go round in a loop" : "Routes that do not arrive",
		     .message = message,
		     .remedy = "'unifabric path A B' shows the hops. Have the subnet manager sweep "
			       "again, and see that its routing engine and roots suit the cabling.",
		     .at = switch_port(teller, fault->at.id, fault->at.port),
	     });
}

static void tell_imbalance(struct teller *teller, const struct uf_imbalance *found)
{
	const char *message = uf_sprintf(teller->arena,
					 "This uplink carries the routes to %" PRId64
					 " LID%s and port %" PRId64 " those to %" PRId64
					 ", where each of the %" PRId64 " would have %" PRId64 ".",
					 found->most, plural(found->most), found->idlest_port,
					 found->least, found->uplinks, found->fair_share);

	tell(teller,
	     (struct uf_flaw){
		     .check = UF_CHECK_UNEVEN_ROUTES,
		     .severity = found->has_hosts ? UF_WARNING : UF_INFO,
		     .title = found->has_hosts ? "Leaves whose uplinks share routes unevenly"
					       : "Spines whose uplinks share routes unevenly",
		     .message = message,
		     .remedy = "Unless a drain or a missing cable explains it, have the subnet "
			       "manager route anew: on a fat tree with ftree, or else with "
			       "scatter_ports.",
		     .at = switch_port(teller, found->id,
				       uf_sprintf(teller->arena, "%" PRId64, found->busiest_port)),
	     });
}

/* What has no place of its own. */
static void tell_rest(struct teller *teller)
{
	const struct uf_route_audit *audit = teller->audit;
	struct uf_arena *arena = teller->arena;

	if (audit->n_faults > (int64_t)audit->faults.n)
		tell(teller, (struct uf_flaw){
				     UF_CHECK_UNREACHABLE, UF_CRITICAL,
				     .title = "Routes fail at more places than are listed",
				     .message = uf_sprintf(
					     arena,
					     "Of %" PRId64 " pairs of host ports, %" PRId64
					     " are cut, at %" PRId64 " places.",
					     audit->pairs, audit->lost_pairs + audit->looping_pairs,
					     audit->n_faults) });
	if (audit->unaddressed_ports)
		tell(teller, (struct uf_flaw){
				     UF_CHECK_UNREACHABLE, UF_WARNING,
				     .title = "Host ports that the tables do not know",
				     .message = uf_sprintf(arena,
							   "No LID is known for %" PRId64
							   " host port%s with a link.",
							   audit->unaddressed_ports,
							   plural(audit->unaddressed_ports)),
				     .remedy = "If the tables are from a file, dump them again." });
	if (audit->untraced_pairs)
		uf_audit_missing(arena, audit->fabric,
				 uf_sprintf(arena,
					    "the tables of %" PRId64 " of its %" PRId64
					    " switches are missing, and %" PRId64
					    " pairs of host ports need them",
					    audit->missing_tables, audit->switches,
					    audit->untraced_pairs),
				 teller->flaws);
}

void uf_audit_flaws(struct uf_arena *arena, const struct uf_route_audit *audit,
		    const struct uf_cabling *cabling, struct uf_flaws *flaws)
{
	struct teller teller = { arena, audit, cabling, .flaws = flaws };

	UF_EACH (cable, cabling->cables) {
		const char *guid = audit->faults.n ? uf_cable_port_guid(*cable) : NULL;

		uf_map_set(arena, &teller.cables, guid, *cable);
	}
	UF_EACH (fault, audit->faults)
		tell_fault(&teller, fault);
	UF_EACH (found, audit->uneven)
		tell_imbalance(&teller, found);
	tell_rest(&teller);
	uf_map_clear(&teller.cables, NULL);
}

void uf_audit_missing(struct uf_arena *arena, const char *fabric, const char *why,
		      struct uf_flaws *flaws)
{
	UF_APPEND(arena, flaws,
		  { UF_CHECK_UNREACHABLE, UF_INFO, .unknown = true, .fabric = fabric,
		    .subject = fabric, .title = "Routes were not checked",
		    .message = uf_sprintf(arena, "The routes of %s cannot be followed: %s.",
					  uf_or(fabric, "this fabric"), uf_or(why, "")),
		    .remedy =
			    "The OpenSM plugin has them. Or save what dump_fts prints, and give it "
			    "with --routes." });
}
