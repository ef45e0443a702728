/* What a switch last told us, or why it tells us nothing. It is not changed once it is made. */
#pragma once

#include "common/base/error.h"
#include "common/model/resources.h"

/* The reasons of the condition Connected, when it is false. */
#define UF_CONNECTING "Connecting"
#define UF_REFUSED "Refused"
#define UF_UNREACHABLE "Unreachable"
#define UF_TIMED_OUT "TimedOut"
#define UF_BAD_CERTIFICATE "BadCertificate"
#define UF_HANDSHAKE_FAILED "HandshakeFailed"
#define UF_UNAUTHENTICATED "Unauthenticated"
#define UF_UNSUPPORTED "Unsupported"
#define UF_BAD_REPLY "BadReply"
#define UF_BAD_SPEC "BadSpec"
#define UF_SECRET_MISSING "SecretMissing"
#define UF_SECRET_UNREADABLE "SecretUnreadable"
#define UF_BAD_SECRET "BadSecret"

enum { UF_PORT_LIMIT = 1024 };

struct uf_fault {
	const char *reason; /* One of the above. NULL: there is no fault. */
	struct uf_error message;
};

#define uf_fault_set(fault, why, ...) \
	((fault)->reason = (why), uf_error_set(&(fault)->message, __VA_ARGS__))

struct uf_seen_port {
	const char *name, *alias, *speed;
	enum uf_link_state state; /* 0 if the switch does not say. */
	/* The neighbour. There is none if 'id' is NULL. The rest may be missing for a moment. */
	const char *id, *sys_name, *port_id, *port_description;
	bool runs_network_os;
};
struct uf_seen_ports UF_LIST(struct uf_seen_port);

struct uf_sighting {
	struct uf_arena arena; /* Holds the sighting itself. */
	struct uf_fault fault; /* If there is one, all that follows is absent. */
	bool polled;
	const char *id, *name, *description; /* Each may be NULL. */
	struct uf_seen_ports ports;	     /* In natural order. */
};

/* Returns NULL if memory ran out. 'fault' may be NULL. */
static inline struct uf_sighting *uf_sighting_new(const struct uf_fault *fault)
{
	struct uf_arena arena = { 0 };
	struct uf_sighting *sighting = UF_NEW(&arena, struct uf_sighting, 1);

	if (sighting)
		sighting->arena = arena;
	if (sighting && fault)
		sighting->fault = *fault;
	return sighting;
}

static inline void uf_sighting_free(struct uf_sighting *sighting)
{
	if (sighting)
		uf_arena_free(&sighting->arena);
}
