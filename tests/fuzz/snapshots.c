/* Targets for snapshots and cabling plans. */
#include "common/plan/plan.h"
#include "common/snapshot/diff.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/snapshot/moment.h"

/* Compares a small subnet with the plan or, if that is empty, with 'earlier'. */
static void compare(struct input *input, struct uf_plan plan, const struct uf_snapshot *earlier)
{
	struct site *site = site_new(2, 2);
	struct uf_snapshot *now = moment_of_cluster(site);
	struct uf_cabling cabling = uf_snapshot_cabling(&input->arena, now);
	struct uf_plan_site real = { now->hosts, &cabling, true };
	struct uf_flaws flaws = { 0 };

	if (plan.n) {
		uf_plan_compare(&input->arena, plan, &real, &flaws);
	} else {
		struct uf_diff diff = uf_diff(&input->arena, now, earlier);

		UF_EACH (change, diff.changes) {
			check_text(change->subject);
			check_text(change->before);
			check_text(change->after);
		}
		uf_diff(&input->arena, earlier, earlier);
		uf_plan_compare_earlier(&input->arena, earlier, &real, &flaws);
	}
	UF_EACH (flaw, flaws)
		check_text(flaw->message);
	uf_cabling_clear(&cabling);
	site_free(site);
}

bool fuzz_plan(struct input *input)
{
	struct uf_plan plan = { 0 };

	if (uf_plan_parse(&input->arena, "plan", input->text, &plan, &input->err) < 0)
		return false;
	require(plan.n);
	compare(input, plan, NULL);
	return true;
}

bool fuzz_snapshot(struct input *input)
{
	struct uf_snapshot snapshot, again;

	if (uf_snapshot_parse(&input->arena, "snapshot", input->text, &snapshot, &input->err) < 0)
		return false;

	char *text = uf_snapshot_text(&snapshot);

	require(text && !uf_snapshot_parse(&input->arena, "again", text, &again, &input->err));
	free(text);
	compare(input, (struct uf_plan){ 0 }, &snapshot);
	return true;
}
