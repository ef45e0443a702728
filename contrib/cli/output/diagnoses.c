#include "contrib/cli/output/diagnoses.h"

#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"

static int worst_first(const void *left, const void *right)
{
	const struct uf_diagnosis *a = left, *b = right;

	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	return (b->unknown - a->unknown) ?: strcmp(a->check, b->check) ?: strcmp(a->subject, b->subject);
}

static const char *verdict(const struct uf_diagnosis *diagnosis)
{
	return diagnosis->unknown ? "unknown" : uf_severity_name(diagnosis->severity);
}

static const char *clean(struct uf_arena *arena, const char *text)
{
	return uf_text_clean_long(arena, text ?: "", SIZE_MAX);
}

static cJSON *encode(const void *diagnoses, size_t index)
{
	const struct uf_diagnosis *diagnosis = (const struct uf_diagnosis *)diagnoses + index;
	cJSON *item = cJSON_CreateObject();

	if (uf_document_add_text(item, "check", diagnosis->check) &&
	    uf_document_add_text(item, "severity", uf_severity_name(diagnosis->severity)) &&
	    uf_document_add_text(item, "subject", diagnosis->subject) &&
	    uf_document_add_text(item, "message", diagnosis->message) &&
	    uf_document_add_text(item, "evidence", diagnosis->evidence) &&
	    uf_document_add_text(item, "remedy", diagnosis->remedy) &&
	    cJSON_AddBoolToObject(item, "unknown", diagnosis->unknown))
		return item;
	cJSON_Delete(item);
	return NULL;
}

static void print_rows(struct uf_cli *cli, const struct uf_diagnoses *diagnoses)
{
	static const struct uf_column columns[] = { { "CHECK", false },
						    { "SEVERITY", false },
						    { "SUBJECT", false },
						    { "MESSAGE", false },
						    { "EVIDENCE", false },
						    { "REMEDY", false },
						    { 0 } };
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	UF_EACH (diagnosis, *diagnoses) {
		uf_table_add(&table, diagnosis->check);
		uf_table_add(&table, verdict(diagnosis));
		uf_table_add(&table, diagnosis->subject);
		uf_table_add(&table, diagnosis->message);
		uf_table_add(&table, diagnosis->evidence);
		uf_table_add(&table, diagnosis->remedy);
	}
	uf_table_print(&table, cli->format);
}

static void print_paragraphs(const struct uf_diagnoses *diagnoses)
{
	UF_EACH (diagnosis, *diagnoses) {
		printf("%s: %s: %s [%s]\n", verdict(diagnosis), diagnosis->subject,
		       diagnosis->message, diagnosis->check);
		if (*diagnosis->evidence)
			printf("  Evidence: %s\n", diagnosis->evidence);
		if (*diagnosis->remedy)
			printf("  Remedy:   %s\n", diagnosis->remedy);
		putchar('\n');
	}
}

int uf_diagnoses_print(struct uf_cli *cli, struct uf_diagnoses *diagnoses)
{
	int status = 0;

	UF_EACH (diagnosis, *diagnoses) {
		diagnosis->subject = clean(&cli->arena, diagnosis->subject);
		diagnosis->message = clean(&cli->arena, diagnosis->message);
		diagnosis->evidence = clean(&cli->arena, diagnosis->evidence);
		diagnosis->remedy = clean(&cli->arena, diagnosis->remedy);
		if (diagnosis->severity >= UF_WARNING)
			status = UF_EXIT_FINDINGS;
	}
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	UF_SORT(*diagnoses, worst_first);
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "findings", diagnoses->n, encode, diagnoses->items)
			       ?: status;
	if (cli->format == UF_TABLE)
		print_paragraphs(diagnoses);
	else
		print_rows(cli, diagnoses);
	return status;
}
