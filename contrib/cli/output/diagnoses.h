/* Prints what checks have found. */
#pragma once

#include "common/doctor/diagnosis.h"
#include "contrib/cli/cli.h"

/* Sorts them, worst first, and prints them in 'cli->format'. Returns UF_EXIT_FINDINGS if one is a
 * warning or worse. */
int uf_diagnoses_print(struct uf_cli *cli, struct uf_diagnoses *diagnoses);
