/* Reads this host's Ceph files: ceph.conf, cephadm's files of each daemon, the daemons' units, the
 * limits of their processes, and a saved "ceph config dump". It opens no keyring. */
#pragma once

#include "common/ceph/ceph.h"
#include "common/config/config.h"

/* Fills in '*ceph', which the caller frees with uf_arena_free(&ceph->arena) whatever the result.
 * 'where' is the config's 'ceph'. A file that cannot be used is listed in 'ceph->problems', so the
 * only error is -ENOMEM. */
int uf_ceph_read(const struct uf_ceph_config *where, struct uf_ceph *ceph, struct uf_error *err);

/* Whether a file that 'ceph' was read from has changed, or one has appeared that would be read. It
 * only calls stat(), and does not notice the new limits of a restarted daemon. */
bool uf_ceph_changed(const struct uf_ceph *ceph);
