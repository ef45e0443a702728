#include "contrib/cli/ui/roster.h"

#include "common/base/text.h"
#include "contrib/cli/output/document.h"

static void put_daemon(const struct uf_daemon *daemon, struct uf_sheet *sheet)
{
	const struct uf_question *last = &daemon->questions[0];
	const char *problem = uf_or(last->problem.text, NULL);

	if (!last->status && !problem)
		return;

	cJSON *json = cJSON_CreateObject();

	sheet->failed |= !uf_document_add_text(json, "url", daemon->url) ||
			 !uf_document_add_text(json, "name", daemon->subject ?: daemon->url) ||
			 !uf_document_add_text(json, "host", daemon->host) ||
			 !cJSON_AddBoolToObject(json, "reachable", !problem) ||
			 !uf_document_add_text(json, "problem", problem);
	uf_sheet_put(sheet, NULL, json);
}

void uf_roster_serve(const struct uf_relay *relay, const struct uf_lease_poll *leases,
		     struct uf_exchange *exchange)
{
	struct uf_strings problems = { 0 };
	struct uf_sheet sheet = { 0 };

	uf_relay_add_problems(relay, &exchange->arena, &problems);
	uf_problems_add(&exchange->arena, &problems, leases->problem.text);
	uf_sheet_open_list(&sheet, "items");
	UF_MAP_EACH (entry, &relay->daemons->by_url)
		put_daemon(entry->value, &sheet);
	uf_sheet_close_list(&sheet);
	uf_sheet_open_list(&sheet, "leases");
	uf_lease_poll_write(leases, &sheet);
	uf_sheet_close_list(&sheet);
	uf_sheet_put_texts(&sheet, "problems", problems);
	uf_exchange_send_sheet(exchange, &sheet);
}
