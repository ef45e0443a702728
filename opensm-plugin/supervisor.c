#include "opensm-plugin/supervisor.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/sync.h"
#include "k8s-sync/thread.h"
#include "opensm-plugin/actor.h"
#include "opensm-plugin/describer.h"
#include "opensm-plugin/inquiry.h"
#include "opensm-plugin/keeper.h"
#include "opensm-plugin/prober.h"
#include "opensm-plugin/tables.h"

enum { TICK_MS = 1000 };

struct uf_supervisor {
	struct osm_opensm *osm;
	struct uf_arena arena;
	struct uf_sync_options options;
	pthread_t thread;
	struct uf_mailbox mailbox;
	struct uf_telemetry telemetry;
	struct uf_desk desk;
	struct uf_keeper keeper;

	/* The rest is the thread's own. */
	struct uf_sync *sync; /* NULL until the config is good. */
	struct uf_log_memory start_failure;
	struct uf_subnet *subnet; /* The last copy, while we speak for the fabric. */
	struct uf_describer describer;
	bool offered; /* The sync has had the describer's copy, or been told that there is none. */
	size_t offered_cuts;
	uint64_t m_key;
	bool standby;
	bool sweeping; /* A heavy sweep has begun, and not ended well. */
	bool missed;   /* The last one is still to be copied, for want of memory. */
	struct uf_sweep missed_sweep;
	int64_t displaced_ms; /* The last time of that name for which we asked for a sweep. */
	struct uf_inquiry inquiry;
	struct uf_prober prober;
	struct uf_actor actor;
	int64_t tick_ms, reread_ms;
};

static int set_subnet(struct uf_supervisor *supervisor, struct uf_subnet *subnet,
		      const struct uf_sweep *sweep)
{
	if (uf_inquiry_rebase(&supervisor->inquiry, subnet, sweep) < 0) {
		uf_subnet_free(subnet);
		return -ENOMEM;
	}
	uf_subnet_free(supervisor->subnet);
	supervisor->subnet = subnet;
	uf_describer_rebase(&supervisor->describer, subnet);
	supervisor->offered = false;
	supervisor->prober.port_guid = subnet ? sweep->port_guid : 0;
	supervisor->m_key = subnet ? sweep->m_key : 0;
	return 0;
}

/* Takes 'subnet', which is NULL if it could not be copied. */
static void take_sweep(struct uf_supervisor *supervisor, struct uf_subnet *subnet,
		       struct uf_sweep sweep)
{
	bool missed = !subnet || set_subnet(supervisor, subnet, &sweep) < 0;

	if (missed && !supervisor->missed)
		uf_log(UF_LOG_ERROR, "out of memory for this sweep; trying again");
	supervisor->missed = missed;
	supervisor->missed_sweep = sweep;
}

/* The tables are as the last heavy sweep left them, until we are told of the next. */
static void copy_again(struct uf_supervisor *supervisor)
{
	struct uf_sweep sweep = supervisor->missed_sweep;
	struct uf_subnet *subnet = uf_tables_try_copy(supervisor->osm, &sweep);

	if (uf_mailbox_has(&supervisor->mailbox, UF_NEWS_SWEEPING | UF_NEWS_OF_SWEEP_END))
		uf_subnet_free(subnet);
	else
		take_sweep(supervisor, subnet, sweep);
}

static void stand_by(struct uf_supervisor *supervisor)
{
	if (!supervisor->standby)
		uf_log(UF_LOG_INFO, "OpenSM is not master, so it publishes no subnet");
	supervisor->standby = true;
	supervisor->missed = false;
	if (supervisor->subnet)
		set_subnet(supervisor, NULL, NULL);
	uf_rereads_clear(&supervisor->describer.rereads);
}

static void read_mail(struct uf_supervisor *supervisor, struct uf_mail mail, int64_t now_ms)
{
	if (mail.news & (UF_NEWS_SWEEPING | UF_NEWS_OF_SWEEP_END))
		supervisor->sweeping = mail.news & UF_NEWS_SWEEPING;
	if (mail.news & UF_NEWS_SUBNET_UP)
		supervisor->standby = false;
	if (mail.news & UF_NEWS_STANDBY || uf_tables_is_standby(supervisor->osm))
		stand_by(supervisor);
	if (mail.news & UF_NEWS_DESCRIPTION)
		uf_describer_expect(&supervisor->describer, now_ms);
	for (size_t i = 0; i < mail.n_lids; i++)
		uf_inquiry_trap(&supervisor->inquiry, mail.lids[i], mail.trap, now_ms);

	/* A standby's own link says nothing about the fabric. And OpenSM reports a cut link at
	 * every sweep, when once is enough. */
	bool known_cut_off =
		mail.news & UF_NEWS_CUT_OFF && supervisor->subnet && !supervisor->subnet->n_ports;

	if (mail.news & UF_NEWS_OF_SUBNET && !supervisor->standby && !known_cut_off)
		take_sweep(supervisor, mail.subnet, mail.sweep);
	else
		uf_subnet_free(mail.subnet);
}

static void request_descriptions(struct uf_supervisor *supervisor, int64_t now_ms)
{
	int64_t due_ms = UF_NEVER;

	if (supervisor->sync && !supervisor->sweeping)
		due_ms = uf_describer_ask(&supervisor->describer, supervisor->sync,
					  &supervisor->actor.namer, now_ms);
	supervisor->reread_ms = due_ms == UF_NEVER ? supervisor->tick_ms : due_ms;
}

/* After another publisher has taken over, only a new sweep is published. A quiet fabric has none.
 */
static void renew_subnet(struct uf_supervisor *supervisor)
{
	int64_t displaced_ms = uf_sync_progress(supervisor->sync).displaced_ms;

	if (!supervisor->subnet || !uf_subnet_predates(supervisor->subnet, displaced_ms) ||
	    supervisor->displaced_ms == displaced_ms)
		return;
	supervisor->displaced_ms = displaced_ms;
	uf_tables_request_sweep(supervisor->osm);
}

static struct uf_situation situation_of(const struct uf_supervisor *supervisor)
{
	const struct uf_subnet *subnet = supervisor->subnet;

	return (struct uf_situation){
		.state = supervisor->standby	     ? UF_SM_STANDBY
			 : subnet && subnet->n_ports ? UF_SM_MASTER
						     : UF_SM_DISCOVERING,
		.subnet = subnet,
		.port_guid = supervisor->prober.port_guid,
		.busy = supervisor->sweeping || supervisor->prober.asking ||
			uf_inquiry_due(&supervisor->inquiry) != UF_NEVER,
	};
}

static const char *name_switch(void *plotter, uint16_t lid, struct uf_arena *arena)
{
	return uf_plotter_name(plotter, lid, arena).device;
}

static void start_sync(struct uf_supervisor *supervisor)
{
	struct uf_error err;

	if (uf_telemetry_open(&supervisor->telemetry, &supervisor->options, &err) < 0 ||
	    uf_sync_start(&supervisor->options, &supervisor->sync, &err) < 0) {
		supervisor->sync = NULL;
		uf_log_news(&supervisor->start_failure, UF_LOG_ERROR,
			    "%s; nothing is published until that is put right", err.text);
		return;
	}
	supervisor->keeper.namer =
		(struct uf_switch_namer){ name_switch, supervisor->telemetry.station.plotter };
	if (uf_log_forget(&supervisor->start_failure))
		uf_log(UF_LOG_INFO, "the config is good now");
}

static void tick(struct uf_supervisor *supervisor, int64_t now_ms)
{
	supervisor->tick_ms = now_ms + TICK_MS;
	if (supervisor->missed && !supervisor->sweeping)
		copy_again(supervisor);
	if (!supervisor->sync)
		start_sync(supervisor);
	if (!supervisor->sync)
		return;
	if (!supervisor->missed && !supervisor->sweeping)
		renew_subnet(supervisor);

	struct uf_situation situation = situation_of(supervisor);

	uf_telemetry_tick(&supervisor->telemetry, supervisor->sync, &situation);
}

/* If memory runs out, the next tick tries again. */
static void offer(struct uf_supervisor *supervisor, int64_t now_ms)
{
	struct uf_subnet *subnet = supervisor->describer.subnet;
	struct uf_cuts cuts = supervisor->inquiry.cuts;
	struct uf_subnet *rest = cuts.n ? uf_cuts_subtract(subnet, cuts) : uf_subnet_share(subnet);

	if (subnet && !rest)
		return;
	uf_plotter_offer(supervisor->telemetry.station.plotter, rest, (struct uf_cuts){ 0 });
	uf_sync_offer_subnet(supervisor->sync, rest);
	uf_shelf_offer(supervisor->telemetry.station.shelf, subnet);
	supervisor->offered_cuts = cuts.n;
	supervisor->offered =
		!subnet ||
		!uf_rereads_update(&supervisor->describer.rereads, subnet,
				   uf_sync_config(supervisor->sync)->infiniband.host_pattern,
				   now_ms);
}

static void offer_cuts(struct uf_supervisor *supervisor)
{
	struct uf_cuts cuts = supervisor->inquiry.cuts;

	if (cuts.n <= supervisor->offered_cuts ||
	    uf_sync_offer_cuts(supervisor->sync, cuts, supervisor->offered_cuts) < 0)
		return;
	supervisor->offered_cuts = cuts.n;
	uf_plotter_offer(supervisor->telemetry.station.plotter, supervisor->describer.subnet, cuts);
}

/* Returns when to be called again at the latest. */
static int64_t inquire(struct uf_supervisor *supervisor, int64_t now_ms)
{
	struct uf_prober *prober = &supervisor->prober;
	struct uf_question question;
	struct uf_answer answer;

	if (uf_prober_run(prober, &answer, now_ms))
		uf_inquiry_answer(&supervisor->inquiry, &answer);
	if (uf_prober_is_ready(prober, now_ms)) {
		if (!uf_inquiry_next(&supervisor->inquiry, &question, now_ms))
			return uf_inquiry_due(&supervisor->inquiry);
		uf_prober_ask(prober, &question, now_ms);
	}
	return uf_prober_due(prober, now_ms);
}

/* Returns when to be called again at the latest. */
static int64_t act(struct uf_supervisor *supervisor, int64_t now_ms)
{
	if (!supervisor->sync)
		return UF_NEVER;

	const struct uf_scene scene = {
		.desk = &supervisor->desk,
		.journal = uf_sync_journal(supervisor->sync),
		.plotter = supervisor->telemetry.station.plotter,
		.config = uf_sync_config(supervisor->sync),
		.host_name = uf_sync_host_name(supervisor->sync),
		.subnet = supervisor->describer.subnet,
		.sweeping = supervisor->sweeping,
		.port_guid = supervisor->prober.port_guid,
		.m_key = supervisor->m_key,
		.now_ms = now_ms,
	};

	return uf_actor_run(&supervisor->actor, scene);
}

static void *run(void *argument)
{
	struct uf_supervisor *supervisor = argument;

	/* If OpenSM cannot open its port, it destroys its log and exits without telling its
	 * plugins. Once it sweeps, it is past that. */
	struct uf_mail mail = uf_mailbox_wait(&supervisor->mailbox, -1, UF_NEVER);

	while (!(mail.news & UF_NEWS_STOP)) {
		int64_t now_ms = uf_monotonic_ms();

		read_mail(supervisor, mail, now_ms);
		if (now_ms >= supervisor->describer.look.due_ms &&
		    uf_describer_look(&supervisor->describer, now_ms))
			supervisor->offered = false;
		if (now_ms >= supervisor->tick_ms)
			tick(supervisor, now_ms);
		if (now_ms >= supervisor->reread_ms)
			request_descriptions(supervisor, now_ms);

		int64_t due_ms = inquire(supervisor, uf_monotonic_ms());

		if (supervisor->sync)
			uf_keeper_tend(&supervisor->keeper, supervisor->sync,
				       supervisor->subnet && !supervisor->sweeping, now_ms);
		if (supervisor->sync && !supervisor->offered)
			offer(supervisor, now_ms);
		if (supervisor->sync && supervisor->offered)
			offer_cuts(supervisor);

		int64_t act_ms = act(supervisor, now_ms);
		struct uf_situation situation = situation_of(supervisor);

		due_ms = MIN(due_ms, act_ms);
		uf_telemetry_read_modules(&supervisor->telemetry, &situation, now_ms);
		due_ms = MIN(due_ms, supervisor->describer.look.due_ms);
		due_ms = MIN(due_ms, supervisor->reread_ms);
		mail = uf_mailbox_wait(&supervisor->mailbox, uf_prober_fd(&supervisor->prober),
				       MIN(due_ms, supervisor->tick_ms));
	}
	uf_prober_stop(&supervisor->prober);
	uf_actor_stop(&supervisor->actor);
	uf_subnet_free(mail.subnet);
	uf_telemetry_close(&supervisor->telemetry, supervisor->sync);
	return NULL;
}

static void tell_of_orders(void *mailbox)
{
	uf_mailbox_tell(mailbox, UF_NEWS_ORDERS);
}

static void free_supervisor(struct uf_supervisor *supervisor)
{
	set_subnet(supervisor, NULL, NULL);
	uf_rereads_clear(&supervisor->describer.rereads);
	uf_keeper_clear(&supervisor->keeper);
	uf_desk_clear(&supervisor->desk);
	uf_mailbox_close(&supervisor->mailbox);
	uf_arena_free(&supervisor->arena);
	free(supervisor);
}

int uf_supervisor_start(struct osm_opensm *osm, const char *config_path, const char *node_name_map,
			struct uf_supervisor **supervisor, struct uf_error *err)
{
	struct uf_supervisor *made = malloc(sizeof(*made));

	if (!made)
		return uf_no_memory(err);
	*made = (struct uf_supervisor){
		.osm = osm,
		.options.source = UF_SOURCE_PLUGIN,
		.telemetry = { osm, .tally.mutex = PTHREAD_MUTEX_INITIALIZER,
			       .lookups = { osm, &made->keeper.isolator,
					    .mutex = PTHREAD_MUTEX_INITIALIZER } },
		.desk = UF_EMPTY_DESK,
		.keeper = { { osm, .mutex = PTHREAD_MUTEX_INITIALIZER }, .desk = &made->desk },
		.offered = true,
		.describer = { osm, .look.due_ms = UF_NEVER },
	};
	made->desk.on_orders = tell_of_orders;
	made->desk.context = &made->mailbox;
	made->options.desk = &made->desk;
	made->options.config_path = uf_strdup(&made->arena, config_path);
	made->options.default_node_name_map = uf_strdup(&made->arena, node_name_map);
	made->telemetry.lookups.log = uf_log_source_of(&made->arena, osm);
	uf_keeper_recall(&made->keeper, config_path);

	int rc = -uf_mailbox_open(&made->mailbox)
			 ?: made->arena.failed
			    ? ENOMEM
			    : -uf_thread_start(&made->thread, "unifabric", run, made);

	if (rc) {
		free_supervisor(made);
		return uf_fail(err, -rc, "cannot start a thread: %s", strerror(rc));
	}
	*supervisor = made;
	return 0;
}

struct uf_mailbox *uf_supervisor_mailbox(struct uf_supervisor *supervisor)
{
	return &supervisor->mailbox;
}

struct uf_telemetry *uf_supervisor_telemetry(struct uf_supervisor *supervisor)
{
	return &supervisor->telemetry;
}

struct uf_isolator *uf_supervisor_isolator(struct uf_supervisor *supervisor)
{
	return &supervisor->keeper.isolator;
}

void uf_supervisor_stop(struct uf_supervisor *supervisor)
{
	uf_mailbox_tell(&supervisor->mailbox, UF_NEWS_STOP);
	pthread_join(supervisor->thread, NULL);
	free_supervisor(supervisor);
}
