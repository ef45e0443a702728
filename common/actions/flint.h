/* Reads what mstflint prints. */
#pragma once

#include "common/actions/order.h"

/* Cleaned, and empty where it was not said. */
struct uf_flint_output {
	char psid[UF_VERSION_SIZE];
	char stored[UF_VERSION_SIZE];  /* The version in the image, or in the device's flash. */
	char running[UF_VERSION_SIZE]; /* The same, unless the device has yet to load that. */
	char error[256];	       /* The first. */
};

/* Cuts 'text' up. It may be NULL. */
struct uf_flint_output uf_flint_read(char *text);
