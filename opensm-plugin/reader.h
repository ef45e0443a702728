/* The child of a poller, in the probe and in the CLI. It reads counters or modules through
 * libibmad, which blocks, prints and can exit. It sends nothing but Gets, one at a time. */
#pragma once

#include <infiniband/umad.h>

#include "common/base/util.h"

/* Whether the program was started as such a child. */
bool uf_reader_is_called(int argc, char **argv);
int uf_reader_main(char **argv);

/* Finds the adapter of this host that has a port with 'guid'. Returns its number, or -ENODEV. */
int uf_reader_find_port(uint64_t guid, char adapter[UMAD_CA_NAME_LEN]);
