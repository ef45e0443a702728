#include "lldpd-hook/gnmi/inquiry.h"

#include "common/base/text.h"
#include "lldpd-hook/gnmi/frames.h"
#include "lldpd-hook/gnmi/session.h"

/* Some never say that they have told all. This is less than lies between two of their samples. */
#define PAUSE_MS (UF_BEAT_SECONDS * UF_SECOND / 2)
#define LONGEST_CALL_MS (30 * UF_SECOND)

static unsigned topics_for(const struct uf_inquiry *inquiry, unsigned purposes)
{
	const struct uf_topic *topics = inquiry->sample.dialect->topics;
	unsigned set = 0;

	for (size_t i = 0; topics[i].path; i++)
		if (topics[i].purposes & purposes)
			set |= 1U << i;
	return set;
}

int64_t uf_inquiry_due_ms(const struct uf_inquiry *inquiry)
{
	return MIN(inquiry->interval_ms ? inquiry->counters_ms : UF_NEVER,
		   inquiry->cable_interval_ms ? inquiry->modules_ms : UF_NEVER);
}

/* Keeps the beat, unless a whole one was missed. */
static bool take_turn(int64_t *due_ms, int64_t interval_ms, int64_t now_ms)
{
	if (!interval_ms || now_ms < *due_ms)
		return false;
	*due_ms = (now_ms - *due_ms < interval_ms / 2 ? *due_ms : now_ms) + interval_ms;
	return true;
}

void uf_inquiry_begin(struct uf_inquiry *inquiry, int64_t now_ms)
{
	if (now_ms >= inquiry->retry_ms) {
		inquiry->streamed &= ~inquiry->refused;
		inquiry->refused = 0;
		inquiry->retry_ms = now_ms + UF_LACK_RETRY_MS;
	}
	inquiry->purposes = 0;
	if (take_turn(&inquiry->counters_ms, inquiry->interval_ms, now_ms))
		inquiry->purposes |= UF_FOR_COUNTERS | UF_FOR_SENSORS;
	if (take_turn(&inquiry->modules_ms, inquiry->cable_interval_ms, now_ms))
		inquiry->purposes |= UF_FOR_MODULES;
	if (inquiry->sample.dialect->lacks_get)
		inquiry->streamed = ~0U;
	inquiry->waiting = topics_for(inquiry, inquiry->purposes) & ~inquiry->refused;
	inquiry->missed = 0;
	inquiry->fault.reason = NULL;
}

/* Returns the first topic that waits, with those that can go in the same request. */
static unsigned next_topics(const struct uf_inquiry *inquiry)
{
	const struct uf_topic *topics = inquiry->sample.dialect->topics;
	int first = __builtin_ctz(inquiry->waiting);
	unsigned set = 1U << first;
	unsigned alike = inquiry->streamed & set ? inquiry->streamed : ~inquiry->streamed;

	if (inquiry->suspect & set)
		return set;
	for (size_t i = 0; topics[i].path; i++)
		if (uf_same(topics[i].target, topics[first].target))
			set |= 1U << i;
	return set & alike & inquiry->waiting & ~inquiry->suspect;
}

/* What a switch has once answered it does not lack, so that is asked for again in the next round.
 */
static void note_declined(struct uf_inquiry *inquiry, unsigned asked)
{
	inquiry->suspect |= asked;
	if (asked & (asked - 1))
		return;
	if (asked & inquiry->proven) {
		inquiry->missed |= asked;
	} else if (inquiry->way == UF_BY_GET) {
		inquiry->streamed |= asked;
		return;
	} else {
		inquiry->refused |= asked;
		inquiry->settled |= asked;
	}
	inquiry->waiting &= ~asked;
}

static void note_failed(struct uf_inquiry *inquiry, int64_t now_ms)
{
	/* Switches lock an account that fails too often. */
	if (uf_same(inquiry->fault.reason, UF_UNAUTHENTICATED))
		inquiry->counters_ms = MAX(inquiry->counters_ms, now_ms + UF_MINUTE);
	/* The modules need not wait for their whole interval. */
	if (inquiry->purposes & UF_FOR_MODULES && inquiry->interval_ms)
		inquiry->modules_ms = inquiry->counters_ms;
	else
		inquiry->modules_ms = MAX(inquiry->modules_ms, inquiry->counters_ms);
	inquiry->missed |= inquiry->waiting;
	inquiry->waiting = 0;
}

static void note_outcome(struct uf_inquiry *inquiry, int64_t now_ms)
{
	unsigned asked = inquiry->sample.asked;

	if (inquiry->outcome == UF_CALL_DECLINED) {
		note_declined(inquiry, asked);
	} else if (inquiry->outcome == UF_CALL_FAILED) {
		note_failed(inquiry, now_ms);
	} else {
		inquiry->proven |= asked;
		inquiry->settled |= asked;
		inquiry->useful |= asked & inquiry->sample.told;
		inquiry->suspect &= ~asked;
		inquiry->waiting &= ~asked;
	}
}

bool uf_inquiry_next_call(struct uf_inquiry *inquiry, int64_t now_ms)
{
	if (inquiry->sample.asked)
		note_outcome(inquiry, now_ms);
	uf_buffer_free(&inquiry->pending);
	inquiry->sample.asked = inquiry->waiting ? next_topics(inquiry) : 0;
	inquiry->way = inquiry->sample.asked & inquiry->streamed ? UF_BY_SAMPLE : UF_BY_GET;
	inquiry->outcome = UF_CALL_OPEN;
	inquiry->heard = false;
	inquiry->began_ms = inquiry->heard_ms = now_ms;
	return inquiry->sample.asked;
}

static int read_message(void *context, const uint8_t *message, size_t size, struct uf_error *err)
{
	struct uf_inquiry *inquiry = context;
	bool synced = false;

	if (inquiry->outcome != UF_CALL_OPEN)
		return 0;

	int rc = uf_flatten(message, size, inquiry->way == UF_BY_GET,
			    (struct uf_leaf_reader){ uf_sample_read, &inquiry->sample }, &synced,
			    err);

	inquiry->heard = true;
	if (synced)
		inquiry->outcome = UF_CALL_ANSWERED;
	return rc;
}

void uf_inquiry_receive(struct uf_inquiry *inquiry, const char *bytes, size_t size, int64_t now_ms)
{
	struct uf_fault fault = { UF_BAD_REPLY, { "" } };

	if (inquiry->outcome != UF_CALL_OPEN)
		return;
	inquiry->sample.now_ms = inquiry->heard_ms = now_ms;

	int rc = uf_frames_read(&inquiry->pending, bytes, size, read_message, inquiry,
				&fault.message);

	if (rc < 0)
		uf_inquiry_end_call(inquiry, &fault, rc != -ENOMEM);
}

void uf_inquiry_end_call(struct uf_inquiry *inquiry, const struct uf_fault *fault, bool declined)
{
	if (inquiry->outcome != UF_CALL_OPEN)
		return;
	inquiry->outcome = declined ? UF_CALL_DECLINED : UF_CALL_FAILED;
	/* That it cannot be used is worth telling even of a reply that never could. */
	if (!uf_same(inquiry->fault.reason, UF_BAD_REPLY) || !declined)
		inquiry->fault = *fault;
}

int64_t uf_inquiry_check_call(struct uf_inquiry *inquiry, int64_t now_ms)
{
	bool may_be_whole = inquiry->heard && !inquiry->pending.length;
	int64_t last_ms = inquiry->began_ms + LONGEST_CALL_MS;
	int64_t due_ms =
		MIN(last_ms,
		    inquiry->heard_ms + (may_be_whole ? PAUSE_MS : UF_SILENCE_SECONDS * UF_SECOND));

	if (inquiry->outcome != UF_CALL_OPEN)
		return 0;
	if (now_ms < due_ms)
		return due_ms;
	if (may_be_whole && now_ms < last_ms)
		inquiry->outcome = UF_CALL_ANSWERED;
	else
		uf_inquiry_end_call(inquiry, &(struct uf_fault){ UF_TIMED_OUT, { "no answer" } },
				    true);
	return 0;
}

/* A sensor or a module that is missing would pass for one that is gone, and a sum of half a reply
 * for a counter that was cleared. */
unsigned uf_inquiry_served(const struct uf_inquiry *inquiry)
{
	unsigned served = inquiry->purposes;
	unsigned torn = inquiry->sample.told & (inquiry->missed | inquiry->refused);

	if (torn & topics_for(inquiry, UF_FOR_COUNTERS))
		served &= ~UF_FOR_COUNTERS;
	if (inquiry->missed & topics_for(inquiry, UF_FOR_SENSORS))
		served &= ~UF_FOR_SENSORS;
	if (inquiry->missed & topics_for(inquiry, UF_FOR_MODULES))
		served &= ~UF_FOR_MODULES;
	return served;
}

const char *uf_inquiry_lacks(struct uf_arena *arena, const struct uf_inquiry *inquiry)
{
	const struct uf_topic *topics = inquiry->sample.dialect->topics;
	struct uf_strings names = { 0 };

	for (size_t i = 0; topics[i].path; i++)
		if (inquiry->settled & ~inquiry->useful & 1U << i)
			uf_strings_add(arena, &names, topics[i].name);
	return names.n ? uf_strings_join(arena, names, ", ") : NULL;
}

void uf_inquiry_end(struct uf_inquiry *inquiry)
{
	uf_buffer_free(&inquiry->pending);
	uf_sample_clear(&inquiry->sample);
}

void uf_inquiry_forget(struct uf_inquiry *inquiry)
{
	inquiry->proven = inquiry->streamed = inquiry->refused = inquiry->suspect = 0;
	inquiry->counters_ms = inquiry->modules_ms = 0;
}
