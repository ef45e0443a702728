#include "common/base/text.h"
#include "common/config/values.h"
#include "common/model/rules.h"
#include "contrib/cli/cluster/lister.h"
#include "contrib/cli/daemons/sieve.h"
#include "contrib/cli/maintenance/alarm-actions.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

static const struct uf_column columns[] = {
	{ "NAME", false },	    { "SEVERITY", false }, { "STATUS", false },	 { "AGE", false },
	{ "RULE", true },	    { "FABRIC", true },	   { "DEVICE", true },	 { "PORT", true },
	{ "PEER", true },	    { "PEER-PORT", true }, { "HOSTS", true },	 { "SINCE", true },
	{ "SILENCED-UNTIL", true }, { "COMMENT", true },   { "MESSAGE", false }, { 0 },
};

static const char *status_of(struct uf_arena *arena, const struct uf_alarm *alarm, bool silenced,
			     bool stale)
{
	return uf_sprintf(arena, "%s%s%s%s",
			  alarm->status.state == UF_ALARM_CLEARED ? "Cleared" : "Active",
			  alarm->spec.acknowledged ? ",Acknowledged" : "",
			  silenced ? ",Silenced" : "", stale ? ",Stale" : "");
}

static void add_row(struct uf_table *table, const struct uf_inventory *inventory,
		    const void *object)
{
	const struct uf_alarm *alarm = object;
	const struct uf_alarm_status *status = &alarm->status;
	struct uf_arena *arena = table->arena;
	int64_t now_ms = uf_wall_ms();
	bool silenced = alarm->spec.silenced_until_ms > now_ms;

	uf_table_add(table, alarm->meta.name);
	uf_table_add(table, status->severity ? uf_severity_name(status->severity) : NULL);
	uf_table_add(table, status_of(arena, alarm, silenced, inventory->leaderless));
	uf_table_add(table, status->since_ms ? uf_span(arena, now_ms - status->since_ms) : NULL);
	uf_table_add(table, status->rule);
	uf_table_add(table, status->fabric);
	uf_table_add_end(table, status->at);
	uf_table_add_end(table, status->peer);
	uf_table_add(table, uf_strings_join(arena, status->hosts, ","));
	uf_table_add(table, uf_moment(arena, status->since_ms));
	uf_table_add(table, silenced ? uf_moment(arena, alarm->spec.silenced_until_ms) : NULL);
	uf_table_add(table, alarm->spec.comment);
	uf_table_add(table, status->message);
}

static bool keeps(const void *sieve, const void *object)
{
	const struct uf_alarm *alarm = object;

	return alarm->status.state && uf_sieve_passes_alarm(sieve, &alarm->status);
}

static int list(struct uf_cli *cli, const struct uf_sieve *sieve)
{
	struct uf_lister lister = {
		.kind = &uf_alarm_kind,
		.noun = "alarm",
		.columns = columns,
		.add_row = add_row,
		.compare = uf_alarm_refs_compare,
		.ranked = true,
		.keeps = keeps,
		.context = sieve,
		.none_in_cluster = uf_sieve_is_open(sieve) ? "No alarms." : "No alarm matches.",
		.none_in_scan = "A scan has no alarms. A snapshot of a cluster does.",
	};

	if (uf_cli_flag(cli, UF_FLAG_COMMENT) || cli->rehearsing)
		return uf_cli_misuse(cli, "%s goes with ack, unack, silence or unsilence",
				     cli->rehearsing ? "--dry-run" : "--comment");
	return uf_lister_run(cli, &lister);
}

static const char *outcome_of(struct uf_arena *arena, enum uf_alarm_verb verb,
			      const struct uf_alarm_spec *spec)
{
	if (verb == UF_SILENCE)
		return uf_sprintf(arena, "silenced until %s",
				  uf_moment(arena, spec->silenced_until_ms))
			       ?: "";
	return verb == UF_ACK	  ? "acknowledged"
	       : verb == UF_UNACK ? "not acknowledged"
				  : "not silenced";
}

#define SAY(...) uf_outcome_add(cli, "alarm", alarm->meta.name, __VA_ARGS__)

static void foretell(struct uf_cli *cli, enum uf_alarm_verb verb, const struct uf_alarm *alarm,
		     const struct uf_alarm_spec *spec)
{
	const struct uf_alarm_spec *was = &alarm->spec;
	const char *end = uf_moment(&cli->arena, was->silenced_until_ms);
	enum uf_alarm_rule rule = uf_rule_named(alarm->status.rule);
	bool silenced = was->silenced_until_ms > uf_wall_ms();

	if (verb == UF_SILENCE)
		SAY("would be silenced until %s%s%s: until then no output hears that it is raised "
		    "or cleared",
		    uf_moment(&cli->arena, spec->silenced_until_ms),
		    silenced ? ", in place of " : "", silenced ? end : "");
	else if (verb == UF_UNSILENCE && silenced)
		SAY("would lose its silence, which lasts until %s: the outputs hear at once what "
		    "has changed meanwhile",
		    end);
	else if (verb == UF_UNSILENCE)
		SAY("is not silenced");
	else if (was->acknowledged == spec->acknowledged)
		SAY("is %s", was->acknowledged ? "acknowledged already" : "not acknowledged");
	else if (verb == UF_ACK)
		SAY("would be acknowledged until it clears: that tells others that somebody "
		    "is seeing to it, and keeps nothing from the outputs");
	else
		SAY("would no longer be acknowledged");
	if (verb == UF_ACK || verb == UF_SILENCE) {
		if (rule == UF_RULE_LINK_ERRORS || rule == UF_RULE_LINK_FLAPS)
			SAY("would begin no automatic drain meanwhile");
		if (alarm->status.unhealthy_hosts.n && !alarm->status.braked)
			SAY("would still keep the group label from %s",
			    uf_some_of(&cli->arena, alarm->status.unhealthy_hosts));
	}
	if (!uf_same(was->comment, spec->comment))
		SAY("would %s the comment: %s", spec->comment ? "get" : "lose",
		    spec->comment ?: was->comment);
}

static int act_on(struct uf_cli *cli, const struct uf_alarm_action *action,
		  const struct uf_alarm *alarm)
{
	struct uf_alarm_spec spec =
		uf_alarm_action_apply(&cli->arena, action, alarm->spec, uf_wall_ms());
	bool gone;
	int status = uf_cluster_amend(cli, &uf_alarm_kind, alarm->meta.name,
				      uf_alarm_action_patch(action, &alarm->spec, &spec), &gone);

	if (status)
		return status;
	if (gone)
		SAY("has cleared meanwhile");
	else if (cli->rehearsing)
		foretell(cli, action->verb, alarm, &spec);
	else
		SAY("%s", outcome_of(&cli->arena, action->verb, &spec));
	return 0;
}

static int read_action(struct uf_cli *cli, const struct uf_sieve *sieve,
		       struct uf_alarm_action *action)
{
	const char *span = uf_cli_flag(cli, UF_FLAG_FOR) ?: "1h";

	if (cli->arguments.n < 2 || !uf_sieve_is_open(sieve))
		return uf_cli_misuse(cli, "%s takes the names of alarms, and no filter",
				     cli->arguments.items[0]);
	if (uf_cli_flag(cli, UF_FLAG_FROM))
		return uf_cli_misuse(cli, "the alarms in a file cannot be changed");
	if (uf_parse_duration(span, &action->for_ms, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--for");
	action->comment = uf_cli_flag(cli, UF_FLAG_COMMENT);
	return uf_alarm_action_check(action, &cli->err) < 0 ? UF_EXIT_USAGE : 0;
}

/* An unknown name stops it before it has written anything. */
static int act(struct uf_cli *cli, const struct uf_alarm_action *action)
{
	struct uf_strings names = { cli->arguments.items + 1, .n = cli->arguments.n - 1 };
	struct uf_inventory inventory = { 0 };
	struct uf_objects alarms = { 0 };
	int status = uf_inventory_fetch(cli, &inventory, &uf_alarm_kind, false)
			     ?: uf_lister_select(cli, &inventory, &uf_alarm_kind, "alarm", names,
						 &alarms);

	if (!status)
		uf_inventory_check_leases(cli, &inventory);
	UF_EACH (alarm, alarms)
		status = status ?: act_on(cli, action, *alarm);
	uf_inventory_free(&inventory);
	return status;
}

static int run(struct uf_cli *cli)
{
	struct uf_alarm_action action = {
		.verb = cli->arguments.n ? uf_alarm_verb_named(cli->arguments.items[0]) : 0
	};
	struct uf_sieve sieve;
	int status = uf_sieve_parse(cli, uf_wall_ms(), &sieve);

	if (status)
		return status;
	if (action.verb != UF_SILENCE && uf_cli_flag(cli, UF_FLAG_FOR))
		return uf_cli_misuse(cli, "--for goes only with silence");
	cli->rehearsing = uf_cli_flag(cli, UF_FLAG_DRY_RUN);
	if (!action.verb)
		return list(cli, &sieve);
	return read_action(cli, &sieve, &action) ?: act(cli, &action);
}

const struct uf_command uf_alarms_command = {
	.name = "alarms",
	.summary = "List the alarms, worst first, or acknowledge or silence some",
	.usage = "alarms [NAME...] [flags]\n"
		 "alarms ack|unack NAME... [--comment TEXT] [flags]\n"
		 "alarms silence|unsilence NAME... [--for DURATION] [flags]\n",
	.help = "An alarm is a fault that has lasted. It goes away when the fault does.\n"
		"Acknowledging tells others that somebody is seeing to it. Silencing keeps it\n"
		"from the outputs for a time, even if it clears and returns.\n"
		"\n"
		"--device matches either end and the hosts concerned. --since and --until are\n"
		"about when an alarm began.\n",
	.examples = "# What is badly wrong?\n"
		    "alarms --severity minor\n"
		    "# What began on these leaves in the last two hours?\n"
		    "alarms --device 'leaf-0*' --since 2h\n"
		    "# A new cable is on its way\n"
		    "alarms silence NAME --for 48h --comment 'ticket 4711'\n",
	.takes = { UF_TAKES(FROM), UF_TAKES_SIEVE, UF_TAKES(FOR), UF_TAKES(COMMENT),
		   UF_TAKES(DRY_RUN) },
	.run = run,
};
