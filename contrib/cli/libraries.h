/* libcurl and libcrypto, with the thirty libraries under them, take as long to load as a large scan
 * takes to read. So the CLI is not linked to them, and loads them when it first uses a cluster.
 * It loads libmicrohttpd in the same way when it first listens, and logs if it cannot. */
#pragma once

#include "common/base/error.h"

/* uf_client_open() loads them too, but cannot say why that failed. Any thread may call this, any
 * number of times. Returns 0 or -ELIBACC. */
int uf_libraries_load(struct uf_error *err);
