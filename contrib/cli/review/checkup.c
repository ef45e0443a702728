#include "contrib/cli/review/checkup.h"

#include <string.h>

#include "common/base/text.h"
#include "common/routes/audit.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/daemons/details.h"
#include "contrib/cli/daemons/forwarding.h"
#include "contrib/cli/daemons/recent-errors.h"
#include "contrib/cli/maintenance/drains.h"
#include "contrib/cli/review/plan.h"
#include "contrib/cli/words.h"

static int check_term(struct uf_cli *cli, const char *source, const char *term)
{
	struct uf_guess guess = { .typed = uf_strndup(&cli->arena, term, strcspn(term, ":")) };
	const char *name;

	if (!guess.typed)
		return uf_cli_no_memory(cli);
	if (!strcmp(term + strlen(guess.typed), ":"))
		return uf_cli_misuse(cli, "%s: '%.80s' names no place after its colon", source,
				     term);
	for (size_t i = 0; (name = uf_check_name(i)); i++) {
		if (uf_check_term_names(term, name))
			return 0;
		uf_guess_consider(&guess, name);
	}
	return uf_cli_misuse(cli, "%s: there is no check '%.80s'%s", source, guess.typed,
			     uf_guess_hint(&cli->arena, &guess));
}

/* Appends the terms of 'lists', but for those in 'except'. */
static int add_terms(struct uf_cli *cli, const char *source, struct uf_strings lists,
		     struct uf_strings except, struct uf_strings *terms)
{
	UF_EACH (list, lists) {
		struct uf_strings parts = uf_strings_split(&cli->arena, *list, ",");

		UF_EACH (term, parts) {
			int status = check_term(cli, source, *term);

			if (status)
				return status;
			if (!uf_strings_have(except, *term))
				uf_strings_add(&cli->arena, terms, *term);
		}
	}
	return 0;
}

int uf_checkup_choose(struct uf_cli *cli, struct uf_check_choice *choice)
{
	const struct uf_strings none = { 0 };
	struct uf_strings configured = { 0 };

	*choice = (struct uf_check_choice){ 0 };
	uf_strings_add(&cli->arena, &configured, cli->config->check_skip);

	int status = add_terms(cli, "--only", cli->flags[UF_FLAG_ONLY], none, &choice->only);

	status = status ?: add_terms(cli, "--skip", cli->flags[UF_FLAG_SKIP], none, &choice->skip);
	return status
		       ?: add_terms(cli, "check.skip in the config", configured, choice->only,
				    &choice->skip);
}

/* A scan has no firmware. */
static int read_firmware(struct uf_cli *cli, struct uf_inventory *inventory,
			 struct uf_details *details, struct uf_flaws *given)
{
	struct uf_strings gaps = { 0 };

	if (!inventory->snapshot && !uf_daemons_may_ask(cli))
		return 0;

	int status = uf_details_read(cli, inventory, details, &gaps);

	UF_EACH (gap, gaps)
		UF_APPEND(&cli->arena, given,
			  { UF_CHECK_FIRMWARE, UF_INFO, .unknown = true, .subject = "inventory",
			    .message = *gap });
	return status;
}

static bool has_fault(const struct uf_cabling *cabling)
{
	UF_EACH (cable, cabling->cables)
		if ((*cable)->state == UF_DOWN)
			return true;
	return false;
}

/* They only excuse what is down. */
static struct uf_maintenances read_maintenances(struct uf_cli *cli,
						const struct uf_inventory *inventory,
						const struct uf_cabling *cabling)
{
	struct uf_maintenances maintenances = { 0 };

	if (inventory->snapshot)
		return inventory->snapshot->maintenances;
	if (!uf_cli_flag(cli, UF_FLAG_FROM) && has_fault(cabling) &&
	    uf_drains_fetch(cli, &maintenances))
		uf_log(UF_LOG_WARNING, "cannot tell what is in maintenance: %s", cli->err.text);
	return maintenances;
}

/* Returns the first that is chosen of the checks that take forwarding tables, or NULL. */
static const char *route_check(const struct uf_check_choice *choice)
{
	static const char *const checks[] = { UF_CHECK_UNREACHABLE, UF_CHECK_ROUTING_LOOP,
					      UF_CHECK_UNEVEN_ROUTES };

	for (size_t i = 0; i < UF_COUNT(checks); i++)
		if (uf_check_is_chosen(choice, checks[i]))
			return checks[i];
	return NULL;
}

int uf_checkup_run_chosen(struct uf_cli *cli, struct uf_inventory *inventory,
			  const struct uf_cabling *cabling, struct uf_check_choice choice,
			  struct uf_flaws *flaws)
{
	struct uf_details details = { 0 };
	struct uf_check_input input = { .hosts = inventory->hosts,
					.switches = inventory->switches,
					.fabrics = inventory->fabrics,
					.cabling = cabling,
					.details = &details,
					.choice = choice };
	int status = uf_plan_flaws(cli, inventory, cabling, &input.given);

	if (!status && route_check(&choice))
		status = uf_forwarding_check(cli, inventory, cabling, &input.given);
	/* That there are no tables is said once, by a check that is shown. */
	UF_EACH (flaw, input.given)
		if (flaw->unknown && uf_same(flaw->check, UF_CHECK_UNREACHABLE))
			flaw->check = route_check(&choice);
	if (!status && uf_check_is_chosen(&choice, UF_CHECK_ERRORS))
		status = uf_recent_errors(cli, inventory, &input.given);
	if (!status && uf_check_is_chosen(&choice, UF_CHECK_FIRMWARE))
		status = read_firmware(cli, inventory, &details, &input.given);
	if (status)
		return status;
	input.maintenances = read_maintenances(cli, inventory, cabling);
	*flaws = uf_check(&cli->arena, &input);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

int uf_checkup_run(struct uf_cli *cli, struct uf_inventory *inventory,
		   const struct uf_cabling *cabling, struct uf_flaws *flaws)
{
	struct uf_check_choice choice;
	int status = uf_checkup_choose(cli, &choice);

	return status ?: uf_checkup_run_chosen(cli, inventory, cabling, choice, flaws);
}
