/* Vendors spell the same things in many ways. These give each one spelling, and tell what the names
 * of ports and systems give away. */
#pragma once

#include "common/base/text.h"

struct uf_spelt {
	char text[UF_TEXT_LIMIT + 1]; /* Clean. Empty if there is nothing to say. */
};

struct uf_spelt uf_spell_text(const char *raw);

/* A chassis or port ID, as a host's hook spells the same one. */
struct uf_spelt uf_spell_id(const char *raw);

/* Such as "400G", "2.5G" or "100M". A bare number is in Mbit/s. */
struct uf_spelt uf_spell_speed(const char *raw);

/* "up", "down", or nothing if the switch does not know. */
struct uf_spelt uf_spell_state(const char *raw);

/* Whether a port ID says nothing to people, so that the port's description is the better name. */
bool uf_is_opaque_port_id(const char *id);

/* These take NULL. */
bool uf_is_management_port(const char *name);
bool uf_is_logical_port(const char *name);
bool uf_is_named_like_switch_port(const char *name);
bool uf_names_network_os(const char *description);
