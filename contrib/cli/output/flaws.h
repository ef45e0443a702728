/* Prints what `check` has found. */
#pragma once

#include "common/check/check.h"
#include "contrib/cli/cli.h"

/* Takes a result of uf_check(), or a part of one. The plain table folds like flaws, and every other
 * format has each. Returns UF_EXIT_FINDINGS if one is a warning or worse. */
int uf_flaws_print(struct uf_cli *cli, struct uf_flaws flaws);

/* Encodes item 'index' of a 'struct uf_flaws', as uf_document_print() wants. */
cJSON *uf_flaw_encode(const void *flaws, size_t index);
