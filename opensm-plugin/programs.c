#include "opensm-plugin/programs.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef UF_LIBDIR_TO_LIBEXECDIR
#define UF_LIBDIR_TO_LIBEXECDIR "../libexec/unifabric"
#endif

int uf_find_program(const char *name, char path[PATH_MAX], struct uf_error *err)
{
	static const char anchor;
	char plugin[PATH_MAX];
	Dl_info info;

	if (!dladdr(&anchor, &info) || !realpath(info.dli_fname, plugin))
		return uf_fail(err, -ENOENT, "the plugin's own file is gone");
	snprintf(path, PATH_MAX, "%s/%s/%s", dirname(plugin), UF_LIBDIR_TO_LIBEXECDIR, name);
	return 0;
}
