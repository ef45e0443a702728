#include "common/actions/permit.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"

/* The longest that a reset takes. Traffic must not come back to a switch that is about to go. */
#define SHORTEST_DRAIN_MS (15 * UF_MINUTE)

enum { LONGEST_FILE_NAME = 255 };

int uf_permit_check_image(const char *name, struct uf_error *why)
{
	size_t n = 0;

	while (name[n] && isascii(name[n]) && (isalnum(name[n]) || (n && strchr("._+-", name[n]))))
		n++;
	if (n && !name[n] && n <= LONGEST_FILE_NAME)
		return 0;
	return uf_fail(why, -EINVAL,
		       "'%.80s' is not the name of an image: give that of a file in the plugin's "
		       "infiniband.actions.firmwareDir, in letters, digits, '.', '_', '+' and '-'",
		       name);
}

int uf_permit_check_drain(const struct uf_maintenance *drain, int64_t now_ms, struct uf_error *why)
{
	const struct uf_maintenance_status *status = &drain->status;
	const char *name = drain->meta.name;

	if (status->busy.n)
		return uf_fail(why, -EBUSY, "a host %s busy: %s",
			       status->busy.items->unknown ? "may be" : "is",
			       uf_or(status->message, ""));
	if (uf_maintenance_has_expired(drain, now_ms))
		return uf_fail(why, -EPERM, "the maintenance %s has ended", name);
	if (drain->spec.until_ms && drain->spec.until_ms < now_ms + SHORTEST_DRAIN_MS)
		return uf_fail(why, -EPERM, "the maintenance %s ends in less than %d minutes", name,
			       (int)(SHORTEST_DRAIN_MS / UF_MINUTE));
	if (status->phase != UF_MAINTENANCE_DRAINED)
		return uf_fail(why, -EPERM, "the maintenance %s is %s%s%s", name,
			       uf_maintenance_phase_name(status->phase),
			       status->message ? ": " : "", uf_or(status->message, ""));
	if (status->forced)
		return uf_fail(why, -EBUSY,
			       "the maintenance %s was forced, so its hosts may be busy", name);
	if (uf_same(status->reason, UF_DRAINED_UNMOVED))
		return uf_fail(why, -EPERM,
			       "the maintenance %s has moved no traffic; that takes "
			       "infiniband.actions.drain",
			       name);
	return 0;
}

static bool has_part(struct uf_pieces parts, uint64_t guid, unsigned port)
{
	struct uf_guid_text id = uf_guid_text(guid);

	UF_EACH (part, parts)
		if (uf_same(part->at.id, id.text) &&
		    strtoul(uf_or(part->at.port, "0"), NULL, 10) == port)
			return true;
	return false;
}

/* An adapter goes by its cables as they are now, so one that was moved since is not covered. */
static bool covers(const struct uf_scope *scope, const struct uf_subnet *subnet,
		   const struct uf_ib_node *node)
{
	if (node->kind == UF_IB_SWITCH)
		return has_part(scope->switches, node->guid, 0);
	for (size_t i = node->first_port; i < node->first_port + node->n_ports; i++) {
		if (subnet->ports[i].peer == UF_NO_PEER)
			continue;

		const struct uf_ib_port *far = &subnet->ports[subnet->ports[i].peer];
		uint64_t guid = subnet->nodes[far->node].guid;

		if (!has_part(scope->switches, guid, 0) &&
		    !has_part(scope->links, guid, far->number))
			return false;
	}
	return true;
}

static int check_drained(const char *name, const struct uf_circumstances *now,
			 const struct uf_ib_node *node, struct uf_error *why)
{
	if (!name)
		return uf_fail(why, -EPERM, "spec.maintenance names no FabricMaintenance");
	UF_EACH (drain, now->drains) {
		if (!uf_same(drain->meta.name, name))
			continue;
		if (!covers(&drain->status.scope, now->subnet, node))
			return uf_fail(why, -EPERM, "the maintenance %s does not cover it", name);
		if (uf_permit_check_drain(drain, now->now_ms, why) < 0)
			return -EPERM;
		if (node->kind == UF_IB_SWITCH &&
		    now->verdict(now->context, drain) != UF_ISOLATION_DONE)
			return uf_fail(why, -EPERM, "routes may cross the maintenance %s again",
				       name);
		return 0;
	}
	return uf_fail(why, -EPERM, "no maintenance %s has drained a part of this fabric", name);
}

static const struct uf_ib_node *find_node(const struct uf_subnet *subnet, const char *id)
{
	uint64_t guid;
	bool valid = uf_guid_parse(id, &guid);

	for (size_t i = 0; valid && i < subnet->n_nodes; i++)
		if (subnet->nodes[i].guid == guid)
			return &subnet->nodes[i];
	return NULL;
}

static uint16_t lid_of(const struct uf_subnet *subnet, const struct uf_ib_node *node)
{
	if (node->kind == UF_IB_SWITCH)
		return node->lid;
	for (size_t i = node->first_port; i < node->first_port + node->n_ports; i++)
		if (subnet->ports[i].lid && !subnet->ports[i].inactive)
			return subnet->ports[i].lid;
	return 0;
}

static const char *place_image(const char *name, const char *folder, struct uf_order *order,
			       struct uf_error *why)
{
	if (!folder)
		return uf_fail(why, "Disabled",
			       "The plugin's config has no infiniband.actions.firmwareDir.");
	if (uf_permit_check_image(uf_or(name, ""), why) < 0)
		return "BadImage";
	if (snprintf(order->image, sizeof(order->image), "%s/%s", folder, name) >=
	    (int)sizeof(order->image))
		return uf_fail(why, "BadImage", "The image's path is longer than %zu bytes.",
			       sizeof(order->image) - 1);
	return NULL;
}

const char *uf_permit(const struct uf_action_spec *spec, const struct uf_circumstances *now,
		      struct uf_order *order, struct uf_error *why)
{
	const struct uf_ib_node *node = find_node(now->subnet, spec->device);
	bool upgrade = spec->type == UF_FIRMWARE_UPGRADE;

	if (!now->config->firmware)
		return uf_fail(why, "Disabled",
			       "infiniband.actions.firmware is off in the plugin's config.");
	if (!node || !lid_of(now->subnet, node))
		return uf_fail(why, UF_ACTION_UNREACHABLE, "The device is not up in the subnet.");
	if (!node->by_nvidia || node->kind == UF_IB_ROUTER)
		return uf_fail(why, UF_ACTION_UNSUPPORTED,
			       "mstflint serves only NVIDIA's switches and adapters.");
	if (!upgrade && node->kind != UF_IB_SWITCH)
		return uf_fail(why, UF_ACTION_UNSUPPORTED,
			       "An adapter can be reset only on its host, with mstfwreset.");
	if (node->kind == UF_IB_SWITCH && !now->config->drain)
		return uf_fail(
			why, "Disabled",
			"A switch must be drained, and infiniband.actions.drain is off in the "
			"plugin's config.");
	*order = (struct uf_order){
		.kind = spec->check_only ? UF_ORDER_CHECK
			: upgrade	 ? UF_ORDER_BURN
					 : UF_ORDER_RESET,
		.guid = node->guid,
		.lid = lid_of(now->subnet, node),
		.is_switch = node->kind == UF_IB_SWITCH,
	};
	snprintf(order->version, sizeof(order->version), "%s", uf_or(spec->image_version, ""));
	if (!spec->check_only && check_drained(spec->maintenance, now, node, why) < 0)
		return uf_fail(why, "NotDrained", "The device is not drained: %s.", why->text);
	return upgrade ? place_image(spec->image, now->config->firmware_dir, order, why) : NULL;
}
