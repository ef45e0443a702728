/* Kubeconfig files, read as kubectl reads them. */
#pragma once

#include "k8s-sync/client/access.h"

/* Fills 'access' from 'context', or with NULL from the current one. Of 'paths' the first to define
 * a name wins. Gives -ENOENT if none of them exists, and for no other fault. */
int uf_kubeconfig_read(struct uf_strings paths, const char *context, struct uf_access *access,
		       struct uf_error *err);
