/* A look at the subnet that this host is on, through libibnetdisc. That library blocks, prints to
 * standard error and can exit, so only the scanner's child process calls this. */
#pragma once

#include "common/base/error.h"
#include "common/scan/subnet.h"

/* 'adapter' may be NULL and 'port' 0, for the first that is active. The caller owns '*subnet'. */
int uf_discover(char *adapter, int port, struct uf_subnet **subnet, struct uf_error *err);
