/* The host that the CLI runs on. */
#pragma once

#include "common/machine/machine.h"
#include "contrib/cli/cli.h"

/* Fills the empty 'machine', whose arena the caller frees, also after a failure. It knows no
 * neighbours yet. */
int uf_here_read(struct uf_cli *cli, struct uf_machine *machine);

/* Adds what lldpd hears, and changes none of its settings. It takes at most a few seconds. If lldpd
 * cannot be read, 'machine->lldpd_problem' says why, and the result is one of these negated:
 *
 *   ELIBACC       liblldpctl is not installed, or this build is without it
 *   ECONNREFUSED  lldpd is not running
 *   EACCES        the socket is closed to this user
 *   EPROTO        library and daemon do not match
 *   EAGAIN        lldpd does not answer
 *   ESHUTDOWN     lldpd is paused
 *
 * or another errno. Unlike the rest of this folder, that is no exit status. */
int uf_here_listen(const struct uf_cli *cli, struct uf_machine *machine);
