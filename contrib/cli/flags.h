/* The command line. Flags may stand before or after the command and its arguments. */
#pragma once

#include "contrib/cli/cli.h"

/* Fills in the command, which may be NULL, its arguments, its flags and the format. */
int uf_flags_parse(struct uf_cli *cli, int argc, char **argv);

/* Describes the command's own flags, if there is a command, and then those that all take. */
void uf_flags_print_help(const struct uf_command *command);

/* 'command' may be NULL. */
bool uf_flag_is_taken(const struct uf_command *command, enum uf_flag flag);

/* As in "--from". */
const char *uf_flag_name(enum uf_flag flag);
