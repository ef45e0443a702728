/* Stands for the Lease while there is a switch to follow, and has a publisher while it holds it. */
#include "lldpd-hook/gnmi/role.h"

#include "lldpd-hook/gnmi/publisher.h"

#define LONGEST_RETRY_MS (5 * UF_SECOND)

struct actor {
	struct uf_cluster *cluster;
	struct uf_election *election;
	struct uf_switch_publisher *publisher;
	struct uf_backoff backoff;
	struct uf_log_memory logged;
};

static void *open_actor(struct uf_cluster *cluster, struct uf_election *election)
{
	struct actor *actor = UF_NEW(&cluster->arena, struct actor, 1);

	if (actor)
		*actor = (struct actor){ .cluster = cluster, .election = election };
	return actor;
}

static void end_term(void *context)
{
	struct actor *actor = context;

	uf_switch_publisher_free(actor->publisher, actor->cluster->n_gnmi_switches &&
							   !uf_election_rival(actor->election));
	actor->publisher = NULL;
}

static void notice(void *context, const struct uf_kind *kind, const void *before, const void *after)
{
	struct actor *actor = context;

	if (actor->publisher)
		uf_switch_publisher_notice(actor->publisher, kind, before, after);
}

static void stand_by(struct actor *actor)
{
	const struct uf_lease *rival = uf_election_rival(actor->election);

	if (rival && actor->cluster->n_gnmi_switches)
		uf_log_news(&actor->logged, UF_LOG_INFO, "the switches are followed by %s",
			    rival->spec.holder);
	else if (actor->publisher)
		uf_log_news(&actor->logged, UF_LOG_INFO, "no longer following switches");
	end_term(actor);
}

static int64_t run(void *context, int64_t now_ms)
{
	struct actor *actor = context;
	int64_t wake_ms;

	actor->election->wanted =
		actor->cluster->n_gnmi_switches ||
		(actor->publisher && uf_switch_publisher_is_busy(actor->publisher));
	if (!uf_election_won(actor->election, now_ms)) {
		stand_by(actor);
		return UF_NEVER;
	}
	if (now_ms < actor->backoff.due_ms)
		return actor->backoff.due_ms;
	if (!actor->publisher) {
		uf_log_news(&actor->logged, UF_LOG_INFO, "following switches over gNMI");
		actor->publisher = uf_switch_publisher_new(actor->cluster);
	}
	if (actor->publisher && !uf_switch_publisher_run(actor->publisher, now_ms, &wake_ms))
		return wake_ms;
	uf_log_news(&actor->logged, UF_LOG_ERROR,
		    "out of memory or file descriptors while following switches; starting again");
	end_term(actor);
	uf_backoff_fail(&actor->backoff, LONGEST_RETRY_MS, now_ms);
	return actor->backoff.due_ms;
}

const struct uf_role uf_gnmi_role = { UF_SWITCHES_NAME, open_actor, notice, run, end_term };
