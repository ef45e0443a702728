#include "lldpd-hook/gnmi/session.h"

#include "common/base/text.h"
#include "lldpd-hook/gnmi/frames.h"

/* A switch tells of one event in several messages. */
enum { QUIET_MS = 20, LONGEST_HOLD_MS = 200 };
#define LONGEST_RETRY_MS (10 * UF_SECOND)
/* Switches lock an account that fails too often, and a new Secret is tried at once anyway. */
#define LOGIN_RETRY_MS UF_MINUTE
/* A switch that is polled may only have been too busy for a subscription. */
#define SUBSCRIBE_RETRY_MS (10 * UF_MINUTE)
/* One that has no ID may only have been starting. */
#define ID_RETRY_MS UF_MINUTE

static void rest(struct uf_session *session, int64_t until_ms)
{
	uf_gnmi_table_clear(&session->table);
	uf_buffer_free(&session->pending);
	session->changes = (struct uf_settle){ 0 };
	session->state = UF_SESSION_RESTING;
	session->rest_ms = until_ms;
}

static void choose_best_way(struct uf_session *session)
{
	session->way = UF_BY_CHANGES;
	session->scope = UF_ASK_ALL;
	session->last_resort = false;
	session->barred = 0;
	session->refusal.reason = NULL;
}

/* Goes through the ways twice: for an answer with an ID, and then for any. Returns false at the
 * end. */
static bool choose_next_way(struct uf_session *session)
{
	do {
		if (session->scope <
		    (session->last_resort ? UF_ASK_PORTS_ONLY : UF_ASK_OWN_WHOLE)) {
			session->scope++;
			continue;
		}
		session->way = (session->way + 1) % UF_N_WAYS;
		if (session->way == UF_BY_CHANGES && session->last_resort)
			return false;
		session->last_resort |= session->way == UF_BY_CHANGES;
		session->scope = session->last_resort ? UF_ASK_OWN_WHOLE : UF_ASK_ALL;
	} while (session->barred & 1U << session->way);
	return true;
}

static void start_over(struct uf_session *session, int64_t least_wait_ms, int64_t now_ms)
{
	if (now_ms - session->began_ms > UF_FIRST_ROUND_SECONDS * UF_SECOND)
		session->backoff = (struct uf_backoff){ 0 };
	uf_backoff_fail(&session->backoff, LONGEST_RETRY_MS, now_ms);
	choose_best_way(session);
	rest(session, MAX(session->backoff.due_ms, now_ms + least_wait_ms));
}

/* A message may quote the switch, and so differ each time. The first stands for its reason. */
static void report(struct uf_session *session, const struct uf_fault *fault)
{
	if (uf_same(fault->reason, session->fault.reason))
		return;
	session->fault = *fault;
	session->fault_is_news = true;
}

static void give_up(struct uf_session *session, const struct uf_fault *fault, int64_t now_ms)
{
	report(session, fault);
	session->was_polled = false;
	start_over(session, uf_same(fault->reason, UF_UNAUTHENTICATED) ? LOGIN_RETRY_MS : UF_SECOND,
		   now_ms);
}

/* That one way is not supported says less than any other refusal, and only then may it help to ask
 * for less. */
static void try_next_way(struct uf_session *session, const struct uf_fault *fault, int64_t now_ms)
{
	bool unsupported = uf_same(fault->reason, UF_UNSUPPORTED);

	if (!session->refusal.reason ||
	    (uf_same(session->refusal.reason, UF_UNSUPPORTED) && !unsupported))
		session->refusal = *fault;
	if (!unsupported)
		session->barred |= 1U << session->way;
	session->fell_back_ms = now_ms;
	if (!choose_next_way(session))
		give_up(session, &session->refusal, now_ms);
	else
		rest(session, now_ms);
}

static int read_message(void *context, const uint8_t *message, size_t size, struct uf_error *err)
{
	struct uf_session *session = context;
	bool synced = false;
	int rc = uf_flatten(message, size, session->way == UF_BY_GET,
			    (struct uf_leaf_reader){ uf_gnmi_table_read, &session->table }, &synced,
			    err);

	/* Some never say that they have told all, but their next sample shows it. */
	synced |= session->table.repeated_id &&
		  session->heard_ms - session->began_ms >= UF_BEAT_SECONDS * UF_SECOND / 2;
	session->table.repeated_id = false;
	if (synced && session->state == UF_SESSION_ASKING) {
		session->state = UF_SESSION_LISTENING;
		session->table.changed = true;
		session->table.lost_port = false;
	}
	return rc;
}

void uf_session_receive(struct uf_session *session, const char *bytes, size_t size, int64_t now_ms)
{
	bool was_asking = session->state == UF_SESSION_ASKING;
	struct uf_error err;

	if (!was_asking && session->state != UF_SESSION_LISTENING)
		return;
	session->heard_ms = now_ms;
	if (uf_frames_read(&session->pending, bytes, size, read_message, session, &err) < 0) {
		uf_fault_set(&session->refusal, UF_BAD_REPLY,
			     "The switch's reply cannot be used: %s. Check "
			     "spec.connection.gnmi.port and spec.manufacturer.",
			     err.text);
		session->state = UF_SESSION_FAILING;
	} else if (session->state == UF_SESSION_LISTENING && session->table.changed) {
		uf_settle_touch(&session->changes, was_asking ? now_ms - QUIET_MS : now_ms);
		session->table.changed = false;
	}
}

/* A subscription that breaks is not yet a fault. It is one if the next call fails too. */
void uf_session_end(struct uf_session *session, const struct uf_fault *fault, bool declined,
		    int64_t now_ms)
{
	if (session->state == UF_SESSION_LISTENING)
		start_over(session, 0, now_ms);
	else if (session->state == UF_SESSION_ASKING && declined)
		try_next_way(session, fault, now_ms);
	else if (session->state == UF_SESSION_ASKING)
		give_up(session, fault, now_ms);
}

/* Some switches take any path, and have nothing to say of those that they lack. SONiC never will of
 * a field that it lacked when it was asked, so we ask again. */
static void tell(struct uf_session *session, struct uf_session_step *step, int64_t now_ms)
{
	const struct uf_gnmi_table *table = &session->table;
	bool has_id = uf_facts_get(table->own, UF_OWN_ID);
	bool has_ports = uf_map_count(&table->ports);
	struct uf_fault fault;

	session->changes = (struct uf_settle){ 0 };
	if (!has_ports || (!has_id && !session->last_resort)) {
		uf_fault_set(&fault, UF_UNSUPPORTED,
			     "The switch tells no %s in the dialect %s. Check spec.manufacturer, "
			     "and that LLDP is enabled.",
			     has_ports ? "chassis ID" : "ports", table->dialect->name);
		try_next_way(session, &fault, now_ms);
		step->action = UF_SESSION_HANG_UP;
	} else if ((step->news = uf_gnmi_table_sighting(table))) {
		step->news->polled = session->was_polled = session->way != UF_BY_CHANGES;
		session->refusal.reason = NULL;
		session->fault.reason = NULL;
		session->fault_is_news = false;
	} else {
		uf_settle_touch(&session->changes, now_ms);
	}
}

/* Ends a subscription that began well and no longer serves, and returns whether it did. That is no
 * failure, so the next call waits only as long as keeps them a second apart. */
static bool renew(struct uf_session *session, int64_t now_ms)
{
	const struct uf_gnmi_table *table = &session->table;
	/* SONiC tells of a field that is removed as if the whole port were. Only asking helps. */
	bool in_doubt =
		table->lost_port || now_ms >= session->heard_ms + UF_SILENCE_SECONDS * UF_SECOND;

	if (table->keyless) {
		session->way = UF_BY_GET;
		session->barred |= 1U << UF_BY_CHANGES;
		session->fell_back_ms = now_ms;
	} else if (session->last_resort && !uf_facts_get(table->own, UF_OWN_ID) &&
		   now_ms - session->fell_back_ms >= ID_RETRY_MS) {
		choose_best_way(session);
	} else if (!in_doubt) {
		return false;
	}
	session->backoff = (struct uf_backoff){ 0 };
	rest(session, session->began_ms + UF_SECOND);
	return true;
}

static void keep_listening(struct uf_session *session, struct uf_session_step *step, int64_t now_ms)
{
	bool polled = session->way != UF_BY_CHANGES;
	int64_t silent_ms = session->heard_ms + UF_SILENCE_SECONDS * UF_SECOND;

	if (!polled && renew(session, now_ms)) {
		step->action = UF_SESSION_HANG_UP;
		return;
	}
	if (polled || now_ms >= uf_settle_due(&session->changes, QUIET_MS, LONGEST_HOLD_MS))
		tell(session, step, now_ms);
	step->wake_ms = MIN(silent_ms, uf_settle_due(&session->changes, QUIET_MS, LONGEST_HOLD_MS));
	if (polled && session->state == UF_SESSION_LISTENING) {
		session->backoff = (struct uf_backoff){ 0 };
		rest(session, now_ms + UF_BEAT_SECONDS * UF_SECOND);
		if (now_ms - session->fell_back_ms >= SUBSCRIBE_RETRY_MS)
			start_over(session, UF_BEAT_SECONDS * UF_SECOND, now_ms);
		step->action = UF_SESSION_HANG_UP;
	}
}

static void keep_asking(struct uf_session *session, struct uf_session_step *step, int64_t now_ms)
{
	struct uf_fault fault;

	step->wake_ms = MIN(session->heard_ms + UF_SILENCE_SECONDS * UF_SECOND,
			    session->began_ms + UF_FIRST_ROUND_SECONDS * UF_SECOND);
	if (now_ms < step->wake_ms)
		return;
	uf_fault_set(&fault, UF_TIMED_OUT,
		     "The switch did not answer in time. Check that it is up, and that no firewall "
		     "or ACL drops the connection.");
	/* A switch that has just shown life is not at fault while another way is left. */
	if (!session->was_polled && !uf_map_count(&session->table.ports))
		report(session, &fault);
	if (session->way == UF_BY_GET)
		give_up(session, &fault, now_ms);
	else
		try_next_way(session, &fault, now_ms);
	step->action = UF_SESSION_HANG_UP;
}

struct uf_session_step uf_session_step(struct uf_session *session, int64_t now_ms)
{
	struct uf_session_step step = { .wake_ms = session->rest_ms };

	if (session->state == UF_SESSION_ASKING) {
		keep_asking(session, &step, now_ms);
	} else if (session->state == UF_SESSION_LISTENING) {
		keep_listening(session, &step, now_ms);
	} else if (session->state == UF_SESSION_FAILING) {
		give_up(session, &session->refusal, now_ms);
		step.action = UF_SESSION_HANG_UP;
	} else if (now_ms >= session->rest_ms) {
		session->state = UF_SESSION_ASKING;
		session->began_ms = session->heard_ms = now_ms;
		step.action = UF_SESSION_CALL;
	}
	if (session->fault_is_news) {
		step.news = uf_sighting_new(&session->fault);
		session->fault_is_news = !step.news;
	}
	return step;
}

void uf_session_close(struct uf_session *session)
{
	rest(session, UF_NEVER);
}
