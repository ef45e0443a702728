/* Links that are slower or narrower than the links that they should be like. */
#include "common/model/rates.h"
#include "common/check/inspection.h"
#include "common/derive/peers.h"

/* The links of one device, or those of one NIC name. */
struct company {
	struct uf_cables cables;
	struct uf_rates rates; /* As 'cables'. */
	bool mixed;
	/* The last verdict, which stands for every link of that rate and sort. */
	const struct uf_rate *judged, *norm;
};

struct link {
	const struct uf_cable *cable;
	struct company *near, *far, *namesakes;
	size_t in_near, in_far, in_namesakes;
};

struct survey {
	struct uf_inspection *inspection;
	struct company *of_switch; /* By index: all its links. */
	struct uf_map of_host, of_nic;
	struct UF_LIST(struct link) links;
};

enum { COMPUTE = -1, STORAGE = -2, LEAST_PEERS = 2 };

static bool has_rate(const struct uf_cable *cable)
{
	return cable->state == UF_UP && (cable->speed || cable->width) &&
	       (cable->b.at ? cable->b.at != cable->a.at : cable->b.kind == UF_PEER_HOST);
}

static size_t join(struct uf_arena *arena, struct company *company, const struct uf_cable *cable,
		   int64_t sort)
{
	struct uf_rate rate = { cable->width, cable->speed, sort };

	if (!company)
		return 0;
	company->mixed |= company->rates.n && !uf_same_rate(company->rates.items, &rate);
	UF_APPEND(arena, &company->cables, (struct uf_cable *)cable);
	UF_APPEND(arena, &company->rates, rate);
	return company->rates.n - 1;
}

static struct company *company_of(struct uf_arena *arena, struct uf_map *map, const char *key)
{
	struct company *company = uf_map_get(map, key);

	if (!company && key) {
		company = UF_NEW(arena, struct company, 1);
		uf_map_set(arena, map, key, company);
	}
	return company;
}

static int64_t role_of(const struct uf_inspection *inspection, const struct uf_cable *cable)
{
	const struct uf_host *host = uf_cable_host(inspection, cable);

	if (host)
		UF_EACH (nic, host->facts.storage)
			if (uf_same(nic->fabric, cable->fabric) &&
			    uf_same(nic->name, cable->b.port))
				return STORAGE;
	return COMPUTE;
}

static void add_link(struct survey *survey, const struct uf_cable *cable)
{
	struct uf_arena *arena = survey->inspection->arena;
	const struct uf_cabled_switch *a = cable->a.at, *b = cable->b.at;
	struct link link = { cable, .near = &survey->of_switch[a->index] };
	int64_t sort = b ? b->tier : role_of(survey->inspection, cable);

	if (b) {
		link.far = &survey->of_switch[b->index];
	} else if (!cable->b.description) {
		link.far = company_of(arena, &survey->of_host, cable->b.device);
		link.namesakes = company_of(arena, &survey->of_nic, cable->b.port);
	}
	link.in_near = join(arena, link.near, cable, sort);
	link.in_far = join(arena, link.far, cable, b ? a->tier : sort);
	link.in_namesakes = join(arena, link.namesakes, cable, sort);
	UF_APPEND(arena, &survey->links, link);
}

static const struct uf_rate *better_rate(struct company *company, size_t index, int64_t least)
{
	if (!company || !company->mixed)
		return NULL;

	const struct uf_rate *rate = &company->rates.items[index], *last = company->judged;

	if (!last || last->sort != rate->sort || !uf_same_rate(last, rate))
		company->norm = uf_compare_with_peers(company->rates, rate, least);
	company->judged = rate;
	return company->norm;
}

/* Counts the links of the same sort, and of them those at the same rate. With 'nic', only those
 * that lead to a NIC of that name. */
static void count_alike(const struct company *company, size_t index, const char *nic, size_t *all,
			size_t *alike)
{
	const struct uf_rate *rate = &company->rates.items[index];

	*all = *alike = 0;
	for (size_t i = 0; i < company->rates.n; i++) {
		if (company->rates.items[i].sort != rate->sort ||
		    (nic && !uf_same(company->cables.items[i]->b.port, nic)))
			continue;
		++*all;
		*alike += uf_same_rate(&company->rates.items[i], rate);
	}
}

/* A switch may serve two kinds of card, which hosts tell apart by name. */
static bool is_usual_for_nic(const struct link *link)
{
	size_t all, alike;

	if (!link->namesakes)
		return false;
	count_alike(link->near, link->in_near, link->cable->b.port, &all, &alike);
	return alike > LEAST_PEERS && alike == all;
}

static bool are_all_alike(const struct company *company, size_t index)
{
	size_t all = 0, alike = 0;

	if (company)
		count_alike(company, index, NULL, &all, &alike);
	return all > 1 && alike == all;
}

/* With 'older', all the links of one of its devices fall short. */
static void report(struct uf_inspection *inspection, const struct uf_cable *cable,
		   const struct uf_rate *norm, const char *peers, bool older)
{
	struct uf_arena *arena = inspection->arena;
	long lanes = uf_rate_lanes(cable->width);
	bool narrow = lanes > 0 && lanes < uf_rate_lanes(norm->width);
	struct uf_flaw flaw = {
		narrow ? "narrow-link" : "slow-link",
		UF_ON_CABLE(cable),
		.title = narrow ? "Links that are narrower than their peers"
				: "Links that are slower than their peers",
		.message = uf_sprintf(arena, "The link to %s runs at %s, and %s at %s.",
				      uf_cable_place(arena, &cable->b),
				      uf_rate_text(arena, cable->width, cable->speed), peers,
				      uf_rate_text(arena, norm->width, norm->speed)),
		.remedy = "Reseat the cable at both ends. If that does not help, replace it, and "
			  "check what both ports are able and set to do.",
	};

	if (older) {
		flaw.severity = UF_INFO;
		flaw.title = "Devices whose links all fall short of their peers";
		flaw.remedy = "It may be older hardware, or be set so.";
	}
	uf_flaw_add(inspection, flaw);
}

static void judge(struct uf_inspection *inspection, const struct link *link)
{
	const struct uf_cable *cable = link->cable;
	int64_t least = cable->b.at ? 1 : LEAST_PEERS;
	const struct uf_rate *norm = better_rate(link->near, link->in_near, least);

	if (norm && !is_usual_for_nic(link)) {
		report(inspection, cable, norm, "its peers",
		       are_all_alike(link->far, link->in_far));
		return;
	}
	/* A host may have two kinds of card too, but then so have the others. */
	norm = better_rate(link->far, link->in_far, least);
	if (norm && (cable->b.at || better_rate(link->namesakes, link->in_namesakes, least)))
		report(inspection, cable, norm, "its peers at that end",
		       cable->b.at && are_all_alike(link->near, link->in_near));
}

static bool is_uniform(struct uf_cables cables)
{
	const struct uf_cable *first = NULL;

	UF_EACH (cable, cables) {
		if (!has_rate(*cable))
			continue;
		first = first ?: *cable;
		if (!uf_same(first->speed, (*cable)->speed) ||
		    !uf_same(first->width, (*cable)->width))
			return false;
	}
	return true;
}

void uf_check_rates(struct uf_inspection *inspection)
{
	struct survey survey = { .inspection = inspection };

	if (is_uniform(inspection->cables))
		return;
	survey.of_switch =
		UF_NEW(inspection->arena, struct company, inspection->input->cabling->switches.n);
	UF_EACH (cable, inspection->cables)
		if (survey.of_switch && has_rate(*cable))
			add_link(&survey, *cable);
	UF_EACH (link, survey.links)
		if (!inspection->arena->failed)
			judge(inspection, link);
	uf_map_clear(&survey.of_host, NULL);
	uf_map_clear(&survey.of_nic, NULL);
}
