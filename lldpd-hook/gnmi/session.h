/* Follows one switch: when to call it and in which way, and what to make of the answers. It takes
 * the time and does no I/O. */
#pragma once

#include "common/base/timing.h"
#include "k8s-sync/client/buffer.h"
#include "lldpd-hook/gnmi/request.h"
#include "lldpd-hook/gnmi/table.h"

enum { UF_SILENCE_SECONDS = 2 * UF_BEAT_SECONDS, UF_FIRST_ROUND_SECONDS = 60 };

enum uf_session_state {
	UF_SESSION_RESTING,
	UF_SESSION_ASKING,    /* The switch has not yet told all once. */
	UF_SESSION_LISTENING, /* It has, and may tell of changes. */
	UF_SESSION_FAILING,   /* What it said is refused, and the call is yet to be ended. */
};

struct uf_session {
	struct uf_gnmi_table table; /* The owner sets its dialect, and zeroes all else. */
	enum uf_way way;	    /* These two say what the next or present call asks. */
	enum uf_scope scope;
	bool last_resort; /* No way gave a chassis ID, so the ports alone will do. */
	unsigned barred;  /* A bit for each way in which it does not help to ask for less. */
	bool was_polled;  /* That is how the last good answer came. */

	enum uf_session_state state;
	int64_t began_ms, heard_ms; /* Of the call. */
	int64_t rest_ms;	    /* When the next may begin. */
	int64_t fell_back_ms;	    /* When a way was last declined. */
	struct uf_backoff backoff;
	struct uf_buffer pending;
	struct uf_settle changes;
	struct uf_fault refusal; /* The most telling one, since the best way was tried. */
	struct uf_fault fault;	 /* The last that was reported. */
	bool fault_is_news;
};

enum uf_session_action { UF_SESSION_WAIT, UF_SESSION_CALL, UF_SESSION_HANG_UP };

struct uf_session_step {
	enum uf_session_action action; /* After one that is not to wait, step again at once. */
	struct uf_sighting *news;      /* For the caller to free, or NULL. */
	int64_t wake_ms;
};

/* Call this after each of the two below, and at 'wake_ms'. */
struct uf_session_step uf_session_step(struct uf_session *session, int64_t now_ms);

/* Takes the next bytes of the reply. */
void uf_session_receive(struct uf_session *session, const char *bytes, size_t size, int64_t now_ms);

/* Tells that the call has ended by itself. 'declined' is whether the switch answered that it would
 * not do what was asked, so that another way may work. */
void uf_session_end(struct uf_session *session, const struct uf_fault *fault, bool declined,
		    int64_t now_ms);

void uf_session_close(struct uf_session *session);
