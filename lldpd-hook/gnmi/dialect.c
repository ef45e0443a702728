#include "lldpd-hook/gnmi/dialect.h"

#include <fnmatch.h>
#include <strings.h>

#include "lldpd-hook/gnmi/spelling.h"

const struct uf_dialect *const uf_dialects[] = {
	&uf_sonic, &uf_cloudnix, &uf_openconfig, &uf_arista, &uf_cumulus, &uf_srlinux, NULL,
};

const struct uf_dialect *uf_dialect_find(const char *manufacturer)
{
	if (!manufacturer)
		return &uf_openconfig;
	for (size_t i = 0; uf_dialects[i]; i++)
		if (!strcasecmp(uf_dialects[i]->name, manufacturer))
			return uf_dialects[i];
	return NULL;
}

bool uf_is_fabric_port(const struct uf_dialect *dialect, const char *name)
{
	return *name && !uf_is_management_port(name) && !uf_is_logical_port(name) &&
	       (!dialect->front_ports || !fnmatch(dialect->front_ports, name, 0));
}
