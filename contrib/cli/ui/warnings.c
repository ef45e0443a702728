#include "contrib/cli/ui/warnings.h"

#include "contrib/cli/terminal.h"
#include "contrib/cli/ui/sheet.h"

static void take(void *context, enum uf_log_level level UF_UNUSED, const char *message)
{
	struct uf_warnings *warnings = context;

	uf_problems_add(warnings->arena, &warnings->list, message);
}

void uf_warnings_start(struct uf_warnings *warnings)
{
	uf_log_setup(take, warnings, UF_LOG_WARNING);
}

void uf_warnings_end(void)
{
	uf_terminal_setup();
}
