/* What the commands that change something tell the user. */
#pragma once

#include "contrib/cli/cli.h"

/* Notes what became of KIND/NAME. */
void uf_outcome_add(struct uf_cli *cli, const char *kind, const char *name, const char *format, ...)
	UF_PRINTF(4, 5);

/* Prints the outcomes, if there are any, in the chosen format. */
int uf_outcomes_print(struct uf_cli *cli);

/* Prints 'document' with the outcomes as its "results", and is done with both. */
int uf_outcomes_print_within(struct uf_cli *cli, cJSON *document);

/* What goes before a participle such as "deleted". */
static inline const char *uf_would_be(const struct uf_cli *cli)
{
	return cli->rehearsing ? "would be " : "";
}
