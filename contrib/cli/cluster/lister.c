#include "contrib/cli/cluster/lister.h"

#include <string.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/words.h"

static void select_named(struct uf_cli *cli, struct uf_inventory *inventory,
			 const struct uf_kind *kind, const char *name, struct uf_objects *chosen)
{
	const struct uf_list *list = uf_inventory_list(inventory, kind);
	const void *object = NULL;

	if (kind == &uf_switch_kind) {
		UF_EACH (device, inventory->switches)
			if (uf_switch_answers_to(device, name))
				UF_APPEND(&cli->arena, chosen, device);
	} else if (kind == &uf_host_kind) {
		object = uf_inventory_find_host(cli, inventory, name);
	} else {
		struct uf_meta key = { .name = uf_object_name(&cli->arena, name) };

		object = uf_list_search(list->items, list->n, kind->schema->size, &key,
					uf_meta_compare);
	}
	if (object)
		UF_APPEND(&cli->arena, chosen, object);
}

int uf_lister_select(struct uf_cli *cli, struct uf_inventory *inventory, const struct uf_kind *kind,
		     const char *noun, struct uf_strings names, struct uf_objects *chosen)
{
	UF_EACH (name, names) {
		struct uf_guess guess = { .typed = *name };
		size_t before = chosen->n;

		select_named(cli, inventory, kind, *name, chosen);
		if (chosen->n > before)
			continue;
		uf_inventory_guess(inventory, kind, &guess);
		return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no %s '%s'%s", noun, *name,
				   uf_guess_hint(&cli->arena, &guess));
	}
	return 0;
}

static int select_objects(struct uf_cli *cli, struct uf_inventory *inventory,
			  const struct uf_lister *lister, struct uf_objects *chosen)
{
	const struct uf_list *list = uf_inventory_list(inventory, lister->kind);
	int status = uf_lister_select(cli, inventory, lister->kind, lister->noun, cli->arguments,
				      chosen);
	size_t kept = 0;

	for (size_t i = 0; !cli->arguments.n && i < list->n; i++)
		UF_APPEND(&cli->arena, chosen,
			  (char *)list->items + i * lister->kind->schema->size);
	UF_EACH (object, *chosen)
		if (!lister->keeps || lister->keeps(lister->context, *object))
			chosen->items[kept++] = *object;
	chosen->n = kept;
	return status;
}

struct listing {
	const struct uf_inventory *inventory;
	const struct uf_kind *kind;
	struct uf_objects objects;
};

static cJSON *encode(const void *context, size_t index)
{
	const struct listing *listing = context;
	const struct uf_meta *meta = listing->objects.items[index];
	const cJSON *served = uf_map_get(&listing->inventory->served, meta->name);

	return served ? cJSON_Duplicate(served, true) : uf_kind_encode(listing->kind, meta);
}

static int compare_names(const void *a, const void *b)
{
	const struct uf_meta *x = *(const void *const *)a, *y = *(const void *const *)b;

	return uf_text_compare_natural(x->name, y->name);
}

static void explain_nothing(const struct uf_inventory *inventory, const struct uf_lister *lister)
{
	UF_EACH (fabric, inventory->fabrics)
		if (!lister->keeps && uf_condition_holds(fabric->status.conditions, UF_HELD))
			return; /* That has been said, and is the likely cause. */
	uf_log(UF_LOG_INFO, "%s",
	       inventory->snapshot  ? "The snapshot has none."
	       : inventory->views.n ? lister->none_in_scan
				    : lister->none_in_cluster);
}

static int print(struct uf_cli *cli, const struct uf_inventory *inventory,
		 const struct uf_lister *lister, struct uf_objects objects)
{
	struct uf_table table = { .arena = &cli->arena,
				  .columns = lister->columns,
				  .newer = lister->newer };

	if (!objects.n)
		explain_nothing(inventory, lister);
	if (lister->ranked || !uf_document_wanted(cli))
		UF_SORT(objects, lister->compare ?: compare_names);
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "items", objects.n, encode,
					 &(struct listing){ inventory, lister->kind, objects });
	if (!objects.n && cli->format != UF_CSV)
		return 0;
	UF_EACH (object, objects)
		lister->add_row(&table, inventory, *object);
	uf_table_print(&table, cli->format);
	if (cli->format == UF_WIDE && lister->print_more)
		lister->print_more(&cli->arena, objects);
	if (cli->format != UF_WIDE && cli->format != UF_CSV && lister->hint)
		lister->hint(&cli->arena, objects);
	return 0;
}

int uf_lister_run(struct uf_cli *cli, const struct uf_lister *lister)
{
	struct uf_inventory inventory = { 0 };
	struct uf_objects objects = { 0 };
	int status = uf_inventory_load(cli, lister->kind, uf_document_wanted(cli), &inventory);

	if (!status)
		status = select_objects(cli, &inventory, lister, &objects);
	if (!status && !cli->arena.failed)
		status = print(cli, &inventory, lister, objects);
	uf_inventory_free(&inventory);
	return status;
}

void uf_table_add_status(struct uf_table *table, const char *fine, const char *fault, bool stale)
{
	uf_table_add(table, uf_status_text(table->arena, fine, fault, stale));
}
