/* Whether the hosts that a maintenance takes links from are idle. */
#include "common/maintenance/sitting.h"

enum { MOST_BUSY = 32 };

struct tally {
	struct uf_busy_hosts busy;
	size_t n_busy;
	bool unseen, unconfirmed;
};

static void add_busy(struct sitting *s, struct tally *tally, struct uf_busy_host host)
{
	if (tally->n_busy++ < MOST_BUSY)
		UF_APPEND(s->arena, &tally->busy, host);
}

static void add_strangers(struct sitting *s, struct tally *tally)
{
	UF_EACH (cable, s->strangers)
		add_busy(s, tally,
			 (struct uf_busy_host){
				 uf_or((*cable)->b.device, "?"),
				 uf_sprintf(s->arena,
					    "is on %s and has no FabricNode, so only force can "
					    "tell that it is idle",
					    uf_cable_end_words(s->arena, &(*cable)->a)),
				 true });
}

static struct uf_slurm_host ask_slurm(const struct sitting *s, const char *host)
{
	const struct uf_slurm_answer *answer = &s->stored->answers.slurm;

	if (uf_same(answer->request, s->status.request))
		UF_EACH (each, answer->hosts)
			if (uf_same(each->name, host))
				return *each;
	return (struct uf_slurm_host){ 0 };
}

/* Returns whether it is known to be idle. */
static bool tally_host(struct sitting *s, struct tally *tally, const struct uf_host *host)
{
	const char *name = host->meta.name, *node = host->verdict.node_name;
	struct uf_slurm_host slurm = ask_slurm(s, name);
	struct uf_pods pods = { .state = node ? UF_PODS_UNSEEN : UF_PODS_NONE };
	const char *doubt = NULL;

	if (node && s->course->look)
		pods = s->course->look(s->course->context, node);
	tally->unseen |= pods.state == UF_PODS_UNSEEN;
	tally->unconfirmed |= pods.state != UF_PODS_NONE;

	if (pods.state == UF_PODS_UNKNOWN)
		doubt = pods.message;
	else if (!slurm.state && s->course->has_slurm)
		doubt = "may have Slurm jobs, and slurm-sync has not answered";
	else if (!slurm.state && !node)
		doubt = "is no Node, so only slurm-sync or force can tell that it is idle";
	else if (slurm.state == UF_SLURM_ABSENT && !node)
		doubt = "is neither a Node nor in Slurm, so only force can tell that it is idle";

	if (pods.state == UF_PODS_SOME)
		add_busy(s, tally, (struct uf_busy_host){ name, pods.message, false });
	else if (slurm.state == UF_SLURM_BUSY)
		add_busy(s, tally,
			 (struct uf_busy_host){ name, uf_or(slurm.message, "is busy"), false });
	else if (doubt)
		add_busy(s, tally, (struct uf_busy_host){ name, doubt, true });
	else
		return pods.state == UF_PODS_NONE;
	return false;
}

static const char *describe(struct sitting *s, const struct tally *tally)
{
	const struct uf_busy_host *first = tally->busy.items;
	const char *more = uf_sprintf(s->arena, "; it waits for %zu more", tally->n_busy - 1);

	return uf_sprintf(s->arena, "%s %s%s", first->name, uf_or(first->message, ""),
			  tally->n_busy > 1 && more ? more : "");
}

struct uf_busy_hosts uf_sitting_list_strangers(struct sitting *s)
{
	struct tally tally = { 0 };

	add_strangers(s, &tally);
	return tally.busy;
}

bool uf_sitting_await_hosts(struct sitting *s)
{
	struct tally tally = { 0 };

	for (size_t i = 0; i < s->grounds->hosts.n; i++)
		if (s->linked[i])
			tally_host(s, &tally, &s->grounds->hosts.items[i]);
	add_strangers(s, &tally);
	if (!tally.n_busy && !tally.unconfirmed)
		return true;
	/* Until we know better, what is stored stands, so that a new leader writes nothing. */
	if (s->status.reason && (tally.unseen || !tally.n_busy))
		return false;
	if (tally.unseen || !tally.busy.n) {
		uf_sitting_enter(s, UF_MAINTENANCE_WAITING, "Checking",
				 "taking labels, and looking for jobs");
		return false;
	}
	s->status.busy = tally.busy;
	uf_sitting_enter(s, UF_MAINTENANCE_WAITING,
			 tally.busy.items->unknown ? "JobsUnknown" : "HostsBusy",
			 describe(s, &tally));
	return false;
}

/* Once it was found busy, a link that flaps does not make it idle. */
static bool has_come_up(const struct sitting *s, const struct uf_host *host)
{
	UF_EACH (busy, s->status.busy)
		if (uf_same(busy->name, host->meta.name))
			return true;
	return s->up[host - s->grounds->hosts.items];
}

bool uf_sitting_await_latecomers(struct sitting *s)
{
	struct tally tally = { 0 };
	struct uf_strings unchecked = { 0 };

	UF_EACH (name, s->status.unchecked) {
		const struct uf_host *host = uf_grounds_host(&s->scratch, s->grounds, *name);
		bool up = host && has_come_up(s, host);

		if (up && s->stored->spec.force)
			s->status.forced = true;
		else if (!up || !tally_host(s, &tally, host))
			uf_strings_add(s->arena, &unchecked, *name);
	}
	s->status.unchecked = unchecked;
	if (tally.unseen || !tally.busy.n)
		return !tally.unconfirmed;
	/* The order stands, since somebody may have their hands on the part. */
	uf_sitting_enter(
		s, UF_MAINTENANCE_ISOLATING, UF_DRAIN_LIFTED,
		uf_sprintf(s->arena, "a link has come up, and %s", uf_or(describe(s, &tally), "")));
	s->status.busy = tally.busy;
	return false;
}
