/* Samples one switch: when to call it, what to ask in each call, and what it lacks. Topics are
 * asked for together, and one by one only to find which of them a switch refuses. It takes the time
 * and does no I/O. */
#pragma once

#include "common/base/timing.h"
#include "k8s-sync/client/buffer.h"
#include "lldpd-hook/gnmi/request.h"
#include "lldpd-hook/gnmi/sample.h"
#include "lldpd-hook/gnmi/sighting.h"

#define UF_LACK_RETRY_MS (10 * UF_MINUTE)

enum uf_outcome {
	UF_CALL_OPEN,
	UF_CALL_ANSWERED,
	UF_CALL_DECLINED, /* The switch might answer if it were asked for less, or in another way.
			   */
	UF_CALL_FAILED,
};

/* The owner sets the intervals and the sample's dialect, and zeroes the rest. */
struct uf_inquiry {
	int64_t interval_ms, cable_interval_ms;
	struct uf_sample sample;

	/* Sets of topics, for what has been learnt of the switch. */
	unsigned proven;			   /* It has answered. */
	unsigned streamed;			   /* It declines Get. */
	unsigned refused;			   /* It declines both ways. */
	unsigned suspect;			   /* To be asked for alone. */
	unsigned settled;			   /* It has answered or refused, */
	unsigned useful;			   /* and has once told something. */
	int64_t counters_ms, modules_ms, retry_ms; /* When each is next due. */

	/* Of the round. */
	unsigned purposes;
	unsigned waiting; /* Topics yet to be asked for. */
	unsigned missed;  /* Topics that it has and did not tell. */
	struct uf_fault fault;

	/* Of the call. */
	enum uf_outcome outcome;
	enum uf_way way;
	bool heard;
	int64_t began_ms, heard_ms;
	struct uf_buffer pending;
};

int64_t uf_inquiry_due_ms(const struct uf_inquiry *inquiry);

/* Begins a round of what is due. */
void uf_inquiry_begin(struct uf_inquiry *inquiry, int64_t now_ms);

/* Returns false when the round is over. Otherwise a call is to be made, with 'way' and the sample's
 * 'asked'. */
bool uf_inquiry_next_call(struct uf_inquiry *inquiry, int64_t now_ms);

void uf_inquiry_receive(struct uf_inquiry *inquiry, const char *bytes, size_t size, int64_t now_ms);

/* Tells that the call has ended by itself. */
void uf_inquiry_end_call(struct uf_inquiry *inquiry, const struct uf_fault *fault, bool declined);

/* Returns when to be called again at the latest, or 0 once the call is to be hung up. */
int64_t uf_inquiry_check_call(struct uf_inquiry *inquiry, int64_t now_ms);

/* Returns the purposes that the sample of a finished round can serve. */
unsigned uf_inquiry_served(const struct uf_inquiry *inquiry);

/* Returns the names of the topics that the switch has never told of, or NULL if there are none. */
const char *uf_inquiry_lacks(struct uf_arena *arena, const struct uf_inquiry *inquiry);

/* Frees what the round holds, at any point of it. */
void uf_inquiry_end(struct uf_inquiry *inquiry);

/* Between rounds, forgets what the switch serves, since it may have been upgraded. */
void uf_inquiry_forget(struct uf_inquiry *inquiry);
