/* The page's parts on alarms and changes. */
#include "common/base/text.h"
#include "common/report/html.h"
#include "contrib/cli/review/bulletin.h"
#include "contrib/cli/words.h"

struct alarm_refs UF_LIST(const struct uf_alarm *);

static int compare_alarms(const void *a, const void *b)
{
	const struct uf_alarm *x = *(const struct uf_alarm *const *)a;
	const struct uf_alarm *y = *(const struct uf_alarm *const *)b;

	return UF_ORDER(y->status.severity, x->status.severity)
		       ?: UF_ORDER(y->status.since_ms, x->status.since_ms)
				  ?: uf_meta_compare(x, y);
}

static bool is_active_in(const struct uf_snapshot *snapshot, const struct uf_alarm *alarm)
{
	const struct uf_alarm *same = UF_FIND(snapshot->alarms, alarm->meta.name);

	return same && same->status.state == UF_ALARM_ACTIVE;
}

/* Those that are active in 'snapshot', and not in 'except', which may be NULL. */
static struct alarm_refs choose(struct uf_arena *arena, const struct uf_snapshot *snapshot,
				const struct uf_snapshot *except)
{
	struct alarm_refs alarms = { 0 };

	UF_EACH (alarm, snapshot->alarms)
		if (alarm->status.state == UF_ALARM_ACTIVE &&
		    !(except && is_active_in(except, alarm)))
			UF_APPEND(arena, &alarms, alarm);
	UF_SORT(alarms, compare_alarms);
	return alarms;
}

static void put_alarm(FILE *out, const struct uf_bulletin *page, const struct uf_alarm *alarm,
		      bool cleared, bool is_new)
{
	const struct uf_alarm_status *status = &alarm->status;
	const char *severity = uf_severity_name(status->severity);

	uf_html(out,
		"<tr><td><span class=\"tag %s\">%s</span></td><td class=\"name\">%s</td>"
		"<td class=\"name\">%s</td><td>%s",
		cleared ? "none" : severity, severity, uf_moment(page->arena, status->since_ms),
		status->rule, status->message);
	if (is_new)
		uf_html(out, " <span class=\"tag info\">new</span>");
	if (!cleared && alarm->spec.acknowledged)
		uf_html(out, " <span class=\"tag none\">acknowledged</span>");
	if (!cleared && alarm->spec.silenced_until_ms > page->snapshot->taken_ms)
		uf_html(out, " <span class=\"tag none\">silenced</span>");
	if (alarm->spec.comment)
		uf_html(out, "<br><small>%s</small>", alarm->spec.comment);
	uf_html(out, "</td></tr>\n");
}

static void put_alarms(FILE *out, const struct uf_bulletin *page, struct alarm_refs alarms,
		       const struct uf_snapshot *earlier, bool cleared)
{
	uf_html_table(out, "Severity|Raised|Rule|What");
	for (size_t i = 0; i < MIN(alarms.n, UF_HTML_ROW_LIMIT); i++)
		put_alarm(out, page, alarms.items[i], cleared,
			  earlier && !is_active_in(earlier, alarms.items[i]));
	uf_html_table_end(out, alarms.n, cleared ? "unifabric events" : "unifabric alarms");
}

void uf_bulletin_alarms(FILE *out, const struct uf_bulletin *page)
{
	const struct uf_snapshot *earlier =
		page->earlier && uf_strings_have(page->earlier->parts, UF_PART_ALARMS)
			? page->earlier
			: NULL;
	struct alarm_refs alarms = choose(page->arena, page->snapshot, NULL);

	if (alarms.n)
		put_alarms(out, page, alarms, earlier, false);
	else
		uf_html(out, "<p>No alarm is active.</p>\n");
	if (!earlier || !(alarms = choose(page->arena, earlier, page->snapshot)).n)
		return;
	uf_html(out, "<h3>Cleared since %s</h3>\n", uf_moment(page->arena, earlier->taken_ms));
	put_alarms(out, page, alarms, NULL, true);
}

static const char *tone_of(enum uf_change_kind kind)
{
	if (kind == UF_CHANGE_REMOVED || kind == UF_CHANGE_DEGRADED)
		return "minor";
	if (kind == UF_CHANGE_MOVED || kind == UF_CHANGE_REPLACED)
		return "warning";
	return kind == UF_CHANGE_ADDED || kind == UF_CHANGE_RECOVERED ? "good" : "info";
}

void uf_bulletin_changes(FILE *out, const struct uf_bulletin *page)
{
	struct uf_changes changes = page->diff.changes;
	size_t counts[UF_N_CHANGE_KINDS] = { 0 };

	UF_EACH (change, changes)
		counts[change->kind]++;
	if (page->earlier_name)
		uf_html(out, "<p>Since %s:", page->earlier_name);
	else
		uf_html(out, "<p>Since the last report, as of %s:",
			uf_moment(page->arena, page->earlier->taken_ms));
	for (enum uf_change_kind kind = 0; kind < UF_N_CHANGE_KINDS; kind++)
		if (counts[kind])
			uf_html(out, " <span class=\"tag %s\">%zu %s</span>", tone_of(kind),
				counts[kind], uf_change_kind_name(kind));
	uf_html(out, " %s</p>\n", changes.n ? "" : "nothing changed.");
	UF_EACH (note, page->diff.notes)
		uf_html(out, "<p class=\"note none\">Note: %s.</p>\n", *note);
	if (!changes.n)
		return;
	uf_html_table(out, "Change|Of|Subject|Before|After");
	for (size_t i = 0; i < MIN(changes.n, UF_HTML_ROW_LIMIT); i++) {
		const struct uf_change *change = &changes.items[i];

		uf_html(out,
			"<tr><td><span class=\"tag %s\">%s</span></td><td>%s</td><td>%s</td>"
			"<td>%s</td><td>%s</td></tr>\n",
			tone_of(change->kind), uf_change_kind_name(change->kind), change->type,
			change->subject, change->before, change->after);
	}
	uf_html_table_end(out, changes.n, "unifabric diff");
}
