/* Rows first take the cables that fit them wholly, and then those that fit at one end. */
#include "common/base/text.h"
#include "common/model/names.h"
#include "common/plan/jacks.h"
#include "common/plan/verdicts.h"

struct row {
	const struct uf_planned_cable *planned;
	struct uf_end ends[2]; /* End 0 is the switch, or of two the lower. */
	const struct uf_jack_set *sets[2];
	bool settled;
	struct uf_jack *anchor; /* The end that fits, of a cable that is misplaced. */
	int anchor_end;
};

struct comparison {
	struct uf_arena *arena;
	struct uf_verdicts to;
	const struct uf_plan_site *site;
	struct uf_plan plan;
	struct uf_jacks jacks;
	struct UF_LIST(struct row) rows; /* As in the plan. */
	struct uf_strings fabrics;	 /* Those of which it names a switch. */
	struct uf_map seen;
	struct uf_map unscanned; /* The fabrics that it names and that no scan shows. */
	size_t unseen;		 /* Rows between switches that nobody follows. */
};

static const struct uf_cabled_switch *switch_of(const struct uf_jack_set *set)
{
	return set ? set->jacks.items[0]->end->at : NULL;
}

static struct uf_flaw *report(struct comparison *c, struct row *row, enum uf_verdict verdict,
			      const char *message)
{
	const struct uf_cabled_switch *device = switch_of(row->sets[0]);

	row->settled = true;
	return uf_verdict_add(c->to, verdict, device ? device->fabric : row->planned->fabric,
			      row->ends[0], row->ends[1], message);
}

static void take(struct row *row, struct uf_jack *jack)
{
	jack->row = jack->far->row = row->planned;
}

static void check_end(struct comparison *c, struct row *row, int end)
{
	const struct uf_cabled_switch *device = switch_of(row->sets[end]);
	const char *port = row->ends[end].port;
	size_t line = row->planned->line;

	if (row->sets[end] && row->sets[end]->ambiguous)
		report(c, row, UF_CONFLICT,
		       uf_sprintf(c->arena,
				  "line %zu: several devices are called %s, so give its GUID or "
				  "chassis ID",
				  line, row->ends[end].device));
	else if (device && port && !uf_same(device->fabric, UF_ETHERNET) &&
		 uf_port_number(port) < 0)
		report(c, row, UF_CONFLICT,
		       uf_sprintf(c->arena,
				  "line %zu: '%s' is no port of %s: give its number, as "
				  "ibnetdiscover prints it",
				  line, port, row->ends[end].device));
	else if (device && !uf_strings_have(c->fabrics, device->fabric))
		uf_strings_add(c->arena, &c->fabrics, device->fabric);
}

static const char *end_key(const struct comparison *c, struct uf_end end)
{
	return uf_lower(uf_sprintf(c->arena, "%s\n%s\n%s", end.device, uf_or(end.id, ""),
				   uf_or(end.port, "")));
}

/* Many plans have each cable twice, once from each end. */
static bool is_repeat(struct comparison *c, const struct uf_planned_cable *planned)
{
	if (planned->optional || (!planned->ends[0].port && !planned->ends[1].port))
		return false;

	const char *a = uf_or(end_key(c, planned->ends[0]), "");
	const char *b = uf_or(end_key(c, planned->ends[1]), "");
	bool in_order = uf_text_compare(a, b) < 0;
	const char *key = uf_sprintf(c->arena, "%s\n%s\n%s", uf_or(planned->fabric, ""),
				     in_order ? a : b, in_order ? b : a);

	if (uf_map_find(&c->seen, key))
		return true;
	uf_map_set(c->arena, &c->seen, key, NULL);
	return false;
}

static void add_row(struct comparison *c, const struct uf_planned_cable *planned)
{
	const struct uf_jack_set *sets[] = {
		uf_jacks_find(&c->jacks, planned->fabric, planned->ends[0]),
		uf_jacks_find(&c->jacks, planned->fabric, planned->ends[1]),
	};
	const struct uf_cabled_switch *a = switch_of(sets[0]), *b = switch_of(sets[1]);
	int first = a ? b && b->tier < a->tier : b || sets[0];
	struct row row = { planned,
			   { planned->ends[first], planned->ends[!first] },
			   .sets = { sets[first], sets[!first] },
			   .settled = is_repeat(c, planned) };

	for (int end = 0; end < 2 && !row.settled; end++)
		check_end(c, &row, end);
	UF_APPEND(c->arena, &c->rows, row);
}

static bool fits(const struct row *row, int end, const struct uf_jack *jack)
{
	if (!row->sets[end] || !uf_jack_answers_to(row->sets[end], jack, row->ends[end].port))
		return false;
	UF_EACH (member, row->sets[end]->jacks)
		if (*member == jack)
			return true;
	return false;
}

/* A switch's own aggregation node is no cable, whatever its ID is by now. */
static bool fits_wholly(const struct row *row, const struct uf_jack *jack)
{
	return uf_jack_answers_to(row->sets[0], jack, row->ends[0].port) &&
	       (fits(row, 1, jack->far) ||
		(row->ends[0].port && jack->far->end->kind == UF_PEER_AGGREGATION));
}

/* A row may repeat a cable in other words, and then finds it taken. A link that is down is left
 * for later, since its cable may be elsewhere by now. */
static void match(struct row *row)
{
	bool names_a_port = row->ends[0].port || row->ends[1].port;

	UF_EACH (each, row->sets[0]->jacks) {
		struct uf_jack *jack = *each;

		if (jack->cable->state != UF_UP || (jack->row && !names_a_port) ||
		    !fits_wholly(row, jack))
			continue;
		row->settled = true;
		if (!jack->row) {
			take(row, jack);
			return;
		}
	}
}

/* Returns a live jack that one end of the row names, and that has or has not been taken. */
static struct uf_jack *find_jack(const struct row *row, int end, bool taken)
{
	if (row->sets[end])
		UF_EACH (jack, row->sets[end]->jacks)
			if ((*jack)->cable->state == UF_UP && !(*jack)->row == !taken &&
			    (*jack)->cable->b.kind != UF_PEER_AGGREGATION &&
			    uf_jack_answers_to(row->sets[end], *jack, row->ends[end].port))
				return *jack;
	return NULL;
}

/* The lower end of a cable is the likelier to be right, so each pass trusts a weaker sign. */
static void find_anchor(struct row *row, int pass)
{
	bool to_host = row->sets[1] && !switch_of(row->sets[1]);
	int end = pass == 2 ? 1 : pass ^ to_host;

	if (pass == 2 ? !to_host : !row->ends[end].port)
		return;
	row->anchor = find_jack(row, end, false);
	row->anchor_end = end;
	if (row->anchor)
		take(row, row->anchor);
}

static const char *remedy_for(const struct comparison *c, const struct row *row)
{
	int wrong = !row->anchor_end;
	const struct uf_jack *is = row->anchor->far;
	const struct uf_jack *rival = row->ends[wrong].port ? find_jack(row, wrong, true) : NULL;
	const struct row *other = rival ? &c->rows.items[rival->row - c->plan.items] : NULL;

	if (other && other->anchor == rival->far && fits(other, !other->anchor_end, is))
		return uf_sprintf(c->arena, "Swap the cables at %s and %s.",
				  uf_cable_place(c->arena, MIN(is, rival)->end),
				  uf_cable_place(c->arena, MAX(is, rival)->end));
	if (row->ends[wrong].id && uf_same(row->ends[wrong].id, is->end->id) && !row->sets[wrong])
		return "The device has the planned ID, so it was renamed: correct the plan.";
	return uf_sprintf(c->arena, "Move the cable from %s to %s.",
			  uf_cable_place(c->arena, is->end),
			  uf_place_text(c->arena, row->ends[wrong]));
}

static void report_misplaced(struct comparison *c, const struct row *row)
{
	const struct uf_jack *right = row->anchor, *wrong = right->far;
	const struct uf_jack *at = wrong->end->at ? wrong : right;
	struct uf_flaw *flaw = uf_verdict_add(
		c->to, UF_MISPLACED, at->cable->fabric, uf_planned_end_of(at->end),
		uf_planned_end_of(at->far->end),
		uf_sprintf(c->arena,
			   "the cable from %s is misplaced: it leads to %s, and line %zu has %s",
			   uf_cable_place(c->arena, right->end),
			   uf_cable_place(c->arena, wrong->end), row->planned->line,
			   uf_place_text(c->arena, row->ends[!row->anchor_end])));

	if (flaw)
		flaw->remedy = remedy_for(c, row);
}

/* Only NICs tell of such a switch, so nothing is known of its other cables. */
static bool is_unseen(const struct comparison *c, const struct row *row)
{
	const struct uf_cabled_switch *near = switch_of(row->sets[0]),
				      *far = switch_of(row->sets[1]);
	struct uf_meta host = { .name = uf_object_name(c->arena, row->ends[1].device) };

	if (!near || near->endpoint || (row->sets[1] && (!far || far->endpoint)))
		return false;
	return !host.name || !UF_SEARCH(c->site->hosts, &host, uf_meta_compare);
}

static const char *why_missing(const struct comparison *c, const struct row *row)
{
	for (int end = 0; end < 2; end++)
		if (!row->sets[end])
			return uf_sprintf(c->arena, ": no cable of %s is known",
					  row->ends[end].device);
	UF_EACH (jack, row->sets[0]->jacks)
		if ((*jack)->cable->state != UF_UP && fits_wholly(row, *jack))
			return ": its link is down";
	return "";
}

static void report_missing(struct comparison *c, struct row *row)
{
	size_t line = row->planned->line;

	for (int end = 0; end < 2; end++) {
		const struct uf_jack *jack = row->ends[end].port ? find_jack(row, end, true) : NULL;
		const struct row *other = jack ? &c->rows.items[jack->row - c->plan.items] : NULL;

		if (other && (!other->anchor || other->anchor == jack)) {
			report(c, row, UF_CONFLICT,
			       uf_sprintf(c->arena, "lines %zu and %zu both have a cable at %s",
					  MIN(line, jack->row->line), MAX(line, jack->row->line),
					  uf_place_text(c->arena, row->ends[end])));
			return;
		}
	}
	if (is_unseen(c, row))
		c->unseen++;
	else
		report(c, row, UF_MISSING,
		       uf_sprintf(c->arena, "the cable to %s, of line %zu, is missing%s",
				  uf_place_text(c->arena, row->ends[1]), line,
				  why_missing(c, row) ?: ""));
}

static void report_the_rest(struct comparison *c)
{
	const char *last = NULL;

	for (size_t i = 0; i < c->jacks.n; i += 2) {
		const struct uf_cable *cable = c->jacks.all[i].cable;

		if (c->jacks.all[i].row || cable->state != UF_UP ||
		    cable->b.kind == UF_PEER_AGGREGATION)
			continue;
		if (uf_strings_have(c->fabrics, cable->fabric))
			uf_verdict_extra(c->to, cable);
		else if (!uf_same(last, cable->fabric))
			uf_verdict_scope(c->to, last = cable->fabric,
					 "the plan names no switch of this fabric");
	}
	UF_MAP_EACH (entry, &c->unscanned)
		uf_verdict_scope(c->to, entry->value,
				 "the plan has this fabric, but no scan shows it");
	if (c->unseen)
		uf_verdict_scope(
			c->to, UF_ETHERNET,
			uf_sprintf(c->arena,
				   "%zu planned %s at no known host, and at no switch that is "
				   "followed over gNMI",
				   c->unseen, c->unseen == 1 ? "cable ends" : "cables end"));
}

/* A fabric that the plan calls by another name is known by the switches in its rows. */
static void set_aside_unscanned(struct comparison *c)
{
	struct uf_map shown = { 0 };

	UF_EACH (row, c->rows)
		if (row->planned->fabric && switch_of(row->sets[0]))
			uf_map_set(c->arena, &shown, row->planned->fabric, row);
	UF_EACH (row, c->rows) {
		const char *fabric = row->planned->fabric;

		if (!uf_map_count(&shown) || !fabric || uf_map_find(&shown, fabric))
			continue;
		row->settled = true;
		uf_map_set(c->arena, &c->unscanned, fabric, fabric);
	}
	uf_map_clear(&shown, NULL);
}

static void compare(struct comparison *c)
{
	if (c->site->scanned)
		set_aside_unscanned(c);
	for (int ports = 2; ports >= 0; ports--)
		UF_EACH (row, c->rows)
			if (!row->settled && row->sets[0] &&
			    !!row->ends[0].port + !!row->ends[1].port == ports)
				match(row);
	for (int pass = 0; pass < 3; pass++)
		UF_EACH (row, c->rows)
			if (!row->settled && !row->anchor && !row->planned->optional)
				find_anchor(row, pass);
	UF_EACH (row, c->rows) {
		if (row->anchor)
			report_misplaced(c, row);
		else if (!row->settled && !row->planned->optional)
			report_missing(c, row);
	}
	report_the_rest(c);
}

void uf_plan_compare(struct uf_arena *arena, struct uf_plan plan, const struct uf_plan_site *site,
		     struct uf_flaws *flaws)
{
	struct comparison c = {
		arena, { arena, flaws }, site, plan, .jacks = uf_jacks_index(arena, site)
	};

	UF_RESERVE(arena, &c.rows, plan.n);
	UF_EACH (planned, plan)
		if (!arena->failed)
			add_row(&c, planned);
	if (!arena->failed)
		compare(&c);
	uf_map_clear(&c.seen, NULL);
	uf_map_clear(&c.unscanned, NULL);
	uf_jacks_clear(&c.jacks);
}
