#include "contrib/cli/daemons/managers.h"

#include "common/base/text.h"
#include "contrib/cli/daemons/consult.h"
#include "k8s-sync/codec.h"

/* A daemon's word that it has removed the keys is not taken for it. */
static void take_report(struct uf_arena *arena, const char *fabric, const cJSON *item,
			struct uf_manager_reports *reports)
{
	struct uf_manager_report report = { 0 };
	size_t kept = 0;

	uf_decode(arena, &uf_manager_report_schema, item, &report);
	report.fabric = fabric;
	UF_EACH (option, report.options) {
		struct uf_pair clean = { uf_text_clean(arena, option->key), option->value };

		if (clean.key && clean.value && !uf_option_is_secret(clean.key))
			report.options.items[kept++] = clean;
	}
	report.options.n = kept;
	UF_APPEND(arena, reports, report);
}

int uf_managers_read(struct uf_cli *cli, const struct uf_inventory *inventory,
		     struct uf_manager_reports *reports, struct uf_strings *gaps)
{
	struct uf_daemons daemons;

	if (!uf_daemons_may_ask(cli) || !inventory->fabrics.n)
		return 0;

	int status = uf_daemons_open(cli, false, &daemons);

	for (size_t i = 0; !status && i < inventory->fabrics.n; i++) {
		const char *fabric = inventory->fabrics.items[i].meta.name;
		struct uf_error why;
		const cJSON *items = uf_daemons_consult_opensm(&daemons, fabric, "manager", &why);

		if (items)
			take_report(&cli->arena, fabric, items->child, reports);
		else
			uf_strings_add(
				&cli->arena, gaps,
				uf_sprintf(&cli->arena,
					   "OpenSM's options and partitions for fabric %s are "
					   "not known: %s.",
					   fabric, why.text));
	}
	uf_daemons_close(&daemons);
	return status ?: cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}
