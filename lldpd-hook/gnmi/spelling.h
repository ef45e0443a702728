/* Vendors spell the same things in many ways. These give each one spelling, and tell what the names
 * of ports and systems give away. */
#pragma once

#include "common/base/text.h"
#include "lldpd-hook/gnmi/topic.h"

struct uf_spelt {
	char text[UF_TEXT_LIMIT + 1]; /* Clean. Empty if there is nothing to say. */
};

struct uf_spelt uf_spell_text(const char *raw);

/* A chassis or port ID, as a host's hook spells the same one. */
struct uf_spelt uf_spell_id(const char *raw);

/* Such as "400G", "2.5G" or "100M". A bare number is in Mbit/s. */
struct uf_spelt uf_spell_speed(const char *raw);

/* Reads what that returns. 0 for NULL. */
uint32_t uf_speed_megabits(const char *speed);

/* "up", "down", or nothing if the switch does not know. */
struct uf_spelt uf_spell_state(const char *raw);

/* 'label' may be NULL. */
struct uf_spelt uf_spell_part_name(const char *label, const char *raw);

enum uf_part_state { UF_PART_IS_UNKNOWN, UF_PART_WORKS, UF_PART_HAS_FAILED, UF_PART_IS_ABSENT };
enum uf_part_state uf_spell_part_state(const char *raw);

/* Where an OpenConfig component belongs, by its type or, with NULL for that, by its name. A module
 * belongs with the ports, and all that is no power supply or fan with the thermometers. */
enum uf_shelf uf_shelf_of_part(const char *type, const char *name);

/* Whether a port ID says nothing to people, so that the port's description is the better name. */
bool uf_is_opaque_port_id(const char *id);

/* These take NULL. */
bool uf_is_management_port(const char *name);
bool uf_is_logical_port(const char *name);
bool uf_is_named_like_switch_port(const char *name);
bool uf_names_network_os(const char *description);
