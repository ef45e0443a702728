/* Following switches over gNMI, as a role for a hook that may lead. */
#pragma once

#include "k8s-sync/role.h"

extern const struct uf_role uf_gnmi_role;
