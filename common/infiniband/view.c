#include "common/infiniband/view.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/infiniband/survey.h"
#include "common/model/schemas.h"

static struct uf_view *new_view(void)
{
	struct uf_view *view = calloc(1, sizeof(*view));

	if (view)
		view->expires_ms = UF_NEVER;
	return view;
}

void uf_view_free(struct uf_view *view)
{
	while (view && !view->snapshots--) {
		struct uf_view *original = view->original;

		uf_arena_free(&view->arena);
		free(view);
		view = original;
	}
}

/* Gives 'list' items of its own, or none if memory ran out. */
static void unshare_items(struct uf_arena *arena, struct uf_list *list, size_t size)
{
	void *items = list->n ? uf_alloc_raw(arena, list->n, size) : NULL;

	if (items)
		memcpy(items, list->items, list->n * size);
	*list = (struct uf_list){ .items = items, .n = items ? list->n : 0 };
}
#define UNSHARE(arena, list) unshare_items(arena, (struct uf_list *)&(list), sizeof(*(list).items))

struct uf_view *uf_view_snapshot(struct uf_view *view)
{
	struct uf_view *copy = malloc(sizeof(*copy));

	if (!copy)
		return NULL;
	view->snapshots++;
	*copy = (struct uf_view){ .hosts = view->hosts,
				  .switches = view->switches,
				  .fabric = view->fabric,
				  .expires_ms = view->expires_ms,
				  .cut_switches = view->cut_switches,
				  .unresolved = view->unresolved,
				  .original = view };
	copy->fabric.status.publisher = NULL; /* The publisher lent that. */
	UNSHARE(&copy->arena, copy->hosts);
	UNSHARE(&copy->arena, copy->switches);
	UF_EACH (host, view->hosts)
		host->facts.compute.room = host->facts.storage.room = 0;
	UF_EACH (each, view->switches)
		each->status.ports.room = each->status.conditions.room = 0;
	if (!copy->arena.failed)
		return copy;
	uf_view_free(copy);
	return NULL;
}

static int compare_ports(const void *a, const void *b)
{
	const struct uf_port *x = a, *y = b;

	return uf_text_compare_natural(x->name, y->name);
}

static void sort_findings(struct uf_findings findings)
{
	uf_host_facts_sort(&(struct uf_host_facts){ .findings = findings });
}

static void recall_host(struct uf_view *view, const char *fabric, const struct uf_host *stored)
{
	struct uf_arena scratch = { 0 };
	struct uf_host host = { .meta.name = stored->meta.name,
				.facts = uf_host_facts_of(&scratch, &stored->facts, fabric) };

	if (host.facts.sources.n || host.facts.compute.n || host.facts.storage.n) {
		uf_adopt(&view->arena, &uf_host_schema, &host);
		UF_APPEND(&view->arena, &view->hosts, host);
	}
	view->arena.failed |= scratch.failed;
	uf_arena_free(&scratch);
}

static void recall_switch(struct uf_view *view, const struct uf_switch *stored)
{
	struct uf_switch copy = { .meta.name = stored->meta.name, .status = stored->status };

	uf_adopt(&view->arena, &uf_switch_schema, &copy);
	UF_SORT(copy.status.ports, compare_ports);
	UF_APPEND(&view->arena, &view->switches, copy);
}

static void recall_fabric(struct uf_view *view, const char *fabric,
			  const struct uf_fabric_status *stored)
{
	const struct uf_condition *held = uf_condition_find(stored->conditions, UF_HELD);
	struct uf_fabric_status *status = &view->fabric.status;

	view->fabric.meta.name = fabric;
	*status = *stored;
	status->findings = (struct uf_findings){ 0 };
	status->conditions = (struct uf_conditions){ 0 };
	UF_EACH (finding, stored->findings)
		if (uf_same(finding->source, fabric))
			UF_APPEND(&view->arena, &status->findings, *finding);
	if (held)
		UF_APPEND(&view->arena, &status->conditions, *held);
	sort_findings(status->findings);
	uf_adopt(&view->arena, &uf_fabric_schema, &view->fabric);
}

static int compare_latest_down(const void *a, const void *b)
{
	const struct uf_switch *x = a, *y = b;

	return UF_ORDER(y->status.down_since_ms, x->status.down_since_ms) ?: uf_meta_compare(a, b);
}

/* A held Fabric keeps the counts of the last build that was published. The switches that it counts
 * beyond those still connected were taken by cuts, and so are the last that went down. */
static void recall_cut_switches(struct uf_view *view)
{
	int64_t n_cut = view->fabric.status.counts.switches;

	UF_EACH (each, view->switches)
		n_cut -= !each->status.down_since_ms;
	UF_SORT(view->switches, compare_latest_down);
	UF_EACH (each, view->switches)
		if (each->status.down_since_ms && n_cut-- > 0)
			uf_strings_add(&view->arena, &view->cut_switches, each->status.switch_id);
}

struct uf_view *uf_view_recall(const char *fabric, const struct uf_fabric *stored_fabric,
			       struct uf_host_refs hosts, struct uf_switch_refs switches)
{
	struct uf_view *view = new_view();

	if (!view)
		return NULL;
	UF_EACH (host, hosts)
		recall_host(view, fabric, *host);
	UF_EACH (stored, switches)
		if (uf_same((*stored)->status.fabric, fabric))
			recall_switch(view, *stored);
	recall_fabric(view, fabric,
		      stored_fabric ? &stored_fabric->status : &(struct uf_fabric_status){ 0 });
	if (!view->arena.failed && uf_condition_holds(view->fabric.status.conditions, UF_HELD))
		recall_cut_switches(view);
	if (view->arena.failed) {
		uf_view_free(view);
		return NULL;
	}
	UF_SORT(view->hosts, uf_meta_compare);
	UF_SORT(view->switches, uf_meta_compare);
	return view;
}

/* Puts the previous view in the place of the one that was built. */
static void go_back(struct uf_survey *survey)
{
	const struct uf_view *previous = survey->previous;
	struct uf_view *view = survey->view;
	struct uf_counts seen = view->fabric.status.counts;

	uf_arena_free(&view->arena);
	*view = (struct uf_view){ .expires_ms = UF_NEVER };
	UF_EACH (host, previous->hosts)
		recall_host(view, survey->input->fabric, host);
	UF_EACH (before, previous->switches)
		recall_switch(view, before);
	UF_EACH (id, previous->cut_switches)
		uf_strings_add(&view->arena, &view->cut_switches, uf_strdup(&view->arena, *id));
	recall_fabric(view, survey->input->fabric, &previous->fabric.status);
	view->fabric.status.publisher = NULL;
	view->fabric.status.conditions.n = 0;
	if (!previous->hosts.n && !previous->switches.n)
		view->fabric.status.counts = seen;
}

static int check_memory(const struct uf_survey *survey, struct uf_error *err)
{
	return survey->scratch.failed || survey->arena->failed ? uf_no_memory(err) : 0;
}

static int run_survey(struct uf_survey *survey, struct uf_error *err)
{
	static void (*const steps[])(struct uf_survey *) = {
		uf_survey_open,		 uf_survey_read_claims,	    uf_survey_read_forget,
		uf_survey_name_switches, uf_survey_resolve_hosts,   uf_survey_list_hosts,
		uf_survey_list_switches, uf_survey_find_duplicates,
	};
	struct uf_fabric_status *status = &survey->view->fabric.status;
	struct uf_condition held;
	int rc = 0;

	for (size_t i = 0; !rc && i < UF_COUNT(steps); i++) {
		steps[i](survey);
		rc = check_memory(survey, err);
	}
	rc = rc ?: uf_survey_judge(survey, &held, err);
	if (rc < 0)
		return rc;
	if (held.status == UF_TRUE)
		go_back(survey);
	UF_EACH (entry, survey->unresolved)
		UF_APPEND(survey->arena, &survey->view->unresolved, *entry);
	sort_findings(status->findings);
	held.message = uf_strdup(survey->arena, held.message);
	uf_condition_add(survey->arena, &status->conditions, held,
			 survey->previous->fabric.status.conditions, survey->now_ms);
	return check_memory(survey, err);
}

int uf_view_build(const struct uf_view_input *input, struct uf_view **view, struct uf_error *err)
{
	static const struct uf_view nothing;
	struct uf_view *built = new_view();

	*view = NULL;
	if (!built)
		return uf_no_memory(err);

	struct uf_survey survey = {
		.input = input,
		.subnet = input->subnet,
		.previous = input->previous ?: &nothing,
		.view = built,
		.arena = &built->arena,
		.now_ms = input->now_ms - input->now_ms % UF_SECOND,
	};
	int rc = run_survey(&survey, err);

	uf_survey_close(&survey);
	if (rc < 0)
		uf_view_free(built);
	else
		*view = built;
	return rc;
}
