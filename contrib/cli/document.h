/* Results for programs. */
#pragma once

#include "contrib/cli/cli.h"

/* Prints {"KEY": ITEMS} as JSON or YAML, by 'cli->format', and deletes 'items'. NULL stands for a
 * failed allocation. */
int uf_document_print(struct uf_cli *cli, const char *key, cJSON *items);
