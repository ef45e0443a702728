/* The names that operators have given to switches. */
#pragma once

#include "common/base/error.h"
#include "common/base/map.h"
#include "common/model/action.h"

/* Fails unless a switch can be given this name. The CRD has the same rule. */
int uf_rename_check(const char *name, struct uf_error *err);

/* 'standing' has the newest rename of each switch, by its ID. This offers it any action, which it
 * borrows. Returns 0 or -ENOMEM. */
int uf_renames_add(struct uf_map *standing, const struct uf_action *action);

/* Lends the name that 'standing' gives to a switch, or returns NULL. */
const char *uf_renames_find(const struct uf_map *standing, const char *id);
