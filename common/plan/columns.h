/* What the titles of a plan's columns mean. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

/* The first three are of one end. */
enum uf_column_role {
	UF_COLUMN_DEVICE,
	UF_COLUMN_PORT,
	UF_COLUMN_ID,
	UF_COLUMN_FABRIC,
	UF_COLUMN_STATE,
	UF_N_COLUMN_ROLES
};

/* By role and end, each column's number from 1, or 0. What is of no end is under end 0. */
struct uf_plan_columns {
	size_t numbers[UF_N_COLUMN_ROLES][2];
};

/* Returns 0 if the texts are a header, -ENOENT if they do not look like one, and -EINVAL with the
 * cause if they do but cannot be used. Only the first sets 'columns'. */
int uf_plan_columns_read(const char *const *texts, size_t n, struct uf_plan_columns *columns,
			 struct uf_error *err);
