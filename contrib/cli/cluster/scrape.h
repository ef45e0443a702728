/* The objects that make the Prometheus operator scrape a hook outside the cluster. */
#pragma once

#include "contrib/cli/cluster/accounts.h"

/* 'target' is ADDRESS, ADDRESS:PORT or [ADDRESS]:PORT. It asks nothing of the cluster. */
int uf_scrape_print(struct uf_cli *cli, const struct uf_account *account, const char *target);
