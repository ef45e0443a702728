/* 'forget fabric/NAME'. No publisher is left to ask, so the CLI removes the objects itself. */
#pragma once

#include "contrib/cli/cli.h"

/* Removes all that was published as the fabric 'typed', unless it is still being published. */
int uf_retire_fabric(struct uf_cli *cli, const char *typed);
