/* The three settings of lldpd that the config can give. They hold for the whole host. */
#pragma once

#include <lldpctl.h>

#include "common/config/config.h"

bool uf_settings_given(const struct uf_config *config);

/* Sets those that 'config' gives and that differ from 'current', which is lldpd's configuration.
 * Returns false if a request failed. Each request sends the whole configuration back, so call this
 * only once library and daemon are known to match. */
bool uf_settings_apply(lldpctl_atom_t *current, const struct uf_config *config);
