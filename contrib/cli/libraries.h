/* libcurl and libcrypto, with the thirty libraries under them, take as long to load as a large scan
 * takes to read. So the CLI is not linked to them, and loads them when it first uses a cluster. */
#pragma once

#include "common/base/error.h"

/* uf_client_open() loads them too, but cannot say why that failed. Any thread may call this, any
 * number of times. Returns 0 or -ELIBACC. */
int uf_libraries_load(struct uf_error *err);
