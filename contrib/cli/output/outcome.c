#include "contrib/cli/output/outcome.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/text.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"

void uf_outcome_add(struct uf_cli *cli, const char *kind, const char *name, const char *format, ...)
{
	char raw[1024], clean[sizeof(raw)];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	uf_text_clean_into(clean, sizeof(clean), raw, sizeof(raw));
	UF_APPEND(&cli->arena, &cli->outcomes,
		  { uf_sprintf(&cli->arena, "%s/%s", kind, name), uf_strdup(&cli->arena, clean) });
}

static cJSON *encode(const void *outcomes, size_t index)
{
	const struct uf_pair *outcome = (const struct uf_pair *)outcomes + index;
	cJSON *item = cJSON_CreateObject();

	if (cJSON_AddStringToObject(item, "subject", outcome->key) &&
	    cJSON_AddStringToObject(item, "message", outcome->value))
		return item;
	cJSON_Delete(item);
	return NULL;
}

int uf_outcomes_print(struct uf_cli *cli)
{
	static const struct uf_column columns[] = { { "SUBJECT", false },
						    { "MESSAGE", false },
						    { 0 } };
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	if (!cli->outcomes.n || cli->arena.failed)
		return 0;
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "results", cli->outcomes.n, encode,
					 cli->outcomes.items);
	if (cli->format != UF_CSV) {
		UF_EACH (outcome, cli->outcomes)
			printf("%s: %s\n", outcome->key, outcome->value);
		return 0;
	}
	UF_EACH (outcome, cli->outcomes) {
		uf_table_add(&table, outcome->key);
		uf_table_add(&table, outcome->value);
	}
	uf_table_print(&table, UF_CSV);
	return 0;
}

int uf_outcomes_print_within(struct uf_cli *cli, cJSON *document)
{
	cJSON *results = cJSON_AddArrayToObject(document, "results");

	cli->arena.failed |= !results;
	for (size_t i = 0; !cli->arena.failed && i < cli->outcomes.n; i++)
		cli->arena.failed = !cJSON_AddItemToArray(results, encode(cli->outcomes.items, i));
	cli->outcomes.n = 0;
	return uf_document_print_object(cli, document);
}
