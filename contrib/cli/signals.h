/* For a command that runs until it is stopped. */
#pragma once

#include "contrib/cli/cli.h"

/* Blocks SIGINT and SIGTERM for good. '*fd', which the caller closes, is readable once one has
 * come.
 */
int uf_signals_catch(struct uf_cli *cli, int *fd);

/* Whether one of those, or SIGHUP, is blocked and has come. It stays pending. */
bool uf_asked_to_stop(void);
