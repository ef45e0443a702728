/* The table of commands, and the help that is made from it. */
#pragma once

#include "contrib/cli/cli.h"

/* Sets 'cli->command'. */
int uf_command_choose(struct uf_cli *cli, const char *name);

/* For 'cli->command', or without one for the program. */
void uf_print_help(const struct uf_cli *cli);
