#include "common/schedule/drain.h"

#include <ctype.h>
#include <string.h>

#include "common/base/text.h"
#include "common/derive/health.h"

/* Takes " [USER@TIME]" off the end. */
static const char *reason_in(struct uf_arena *arena, const char *text, size_t length)
{
	const char *open = memrchr(text, '[', length);

	if (open && open > text && open[-1] == ' ' && text[length - 1] == ']')
		length = open - 1 - text;
	return length ? uf_strndup(arena, text, length) : NULL;
}

/* A field counts only where Slurm puts it, since comments and reasons can hold any text. */
static void read_field(struct uf_arena *arena, const char *line, struct uf_slurm_node *node)
{
	const char *value;

	if (!node->state && (value = uf_after(line, "   State=")))
		node->state = uf_strndup(arena, value, strcspn(value, " \n"));
	if (!node->reason && (value = uf_after(line, "   Reason=")))
		node->reason = reason_in(arena, value, strcspn(value, "\n"));
}

struct uf_slurm_nodes uf_slurm_nodes_read(struct uf_arena *arena, const char *text)
{
	struct uf_slurm_nodes nodes = { 0 };
	struct uf_slurm_node node = { 0 };

	for (const char *line = text;; line += *line == '\n') {
		const char *name = uf_after(line, "NodeName=");

		if ((name || !*line) && node.name && node.state)
			UF_APPEND(arena, &nodes, node);
		if (!*line)
			return nodes;
		if (name)
			node = (struct uf_slurm_node){ .name = uf_strndup(arena, name,
									  strcspn(name, " \n")) };
		else
			read_field(arena, line, &node);
		line = strchrnul(line, '\n');
	}
}

/* Whether a word of the node's state starts with 'word'. */
static bool is(const struct uf_slurm_node *node, const char *word)
{
	for (const char *at = node->state; *at; at += *at == '+') {
		if (uf_after(at, word))
			return true;
		at = strchrnul(at, '+');
	}
	return false;
}

bool uf_drain_is_ours(const struct uf_slurm_node *node)
{
	return is(node, "DRAIN") && uf_after(node->reason, UF_DRAIN_PREFIX);
}

const char *uf_slurm_node_occupation(const struct uf_slurm_node *node)
{
	bool absent = is(node, "DOWN") || is(node, "FUTURE");

	if (is(node, "ALLOC") || is(node, "MIXED") || is(node, "COMPLETING"))
		return "has a Slurm job";
	if (!absent && !is(node, "IDLE") && !is(node, "UNKNOWN"))
		return "may have a Slurm job";
	return absent || is(node, "DRAIN") || is(node, "FAIL") ? NULL : "is not drained in Slurm";
}

/* Sites' scripts take reasons apart at '=', '|' and quotes, and some hand them to a shell. */
static const char *reason_for(struct uf_arena *arena, const struct uf_condition *ready)
{
	bool well = ready->status == UF_TRUE;
	const char *message = well ? NULL : uf_or(ready->message, NULL);
	char *reason = uf_sprintf(arena, UF_DRAIN_PREFIX "%.40s%s%.200s",
				  well ? "Recovering" : uf_or(ready->reason, "Unhealthy"),
				  message ? ": " : "", message ?: "");

	for (char *c = reason; c && *c; c++) {
		if (*c == ';')
			*c = ',';
		if ((unsigned char)*c > '~' ||
		    !(isalnum((unsigned char)*c) || strchr(" +,-./:_", *c)))
			*c = '_';
	}
	return reason;
}

static struct uf_drain_step leave(const char *why)
{
	return (struct uf_drain_step){ UF_DRAIN_LEAVE, .why = why };
}

static struct uf_drain_step for_unhealthy(struct uf_arena *arena, const struct uf_slurm_node *node,
					  const struct uf_condition *ready)
{
	const char *reason = reason_for(arena, ready);
	bool ours = uf_after(node->reason, UF_DRAIN_PREFIX);

	if (!ours && (node->reason || is(node, "DRAIN") || is(node, "FUTURE")))
		return leave(uf_sprintf(arena, "it is unhealthy, but Slurm already has it %s: %s",
					node->state, uf_or(node->reason, "no reason is given")));
	/* Its links are down because it sleeps, and Slurm would never wake it once it is drained.
	 */
	if (!is(node, "DRAIN") && !uf_same(ready->reason, UF_IN_MAINTENANCE) &&
	    (is(node, "POWERED_DOWN") || is(node, "POWERING")))
		return (struct uf_drain_step){ .action = UF_DRAIN_NOTHING };
	if (!is(node, "DRAIN"))
		return (struct uf_drain_step){ UF_DRAIN_START, .reason = reason };
	if (ready->status == UF_TRUE)
		return (struct uf_drain_step){
			UF_DRAIN_KEEP, .why = "it is well again, but has not been for long"
		};
	/* Slurm adds its own words to the reason of a node that goes down or reboots. */
	if (uf_same(node->reason, reason) || is(node, "DOWN") || is(node, "REBOOT"))
		return (struct uf_drain_step){ UF_DRAIN_KEEP,
					       .why = uf_after(node->reason, UF_DRAIN_PREFIX) };
	return (struct uf_drain_step){ UF_DRAIN_REWORD, .reason = reason };
}

struct uf_drain_step uf_drain_decide(struct uf_arena *arena, const struct uf_slurm_node *node,
				     const struct uf_host *host, bool stale)
{
	const struct uf_drain_step nothing = { 0 };
	bool drained = uf_drain_is_ours(node);

	if (!host || !host->facts.compute.n)
		return drained ? leave("we drained it, but no longer know its NICs") : nothing;

	const struct uf_host_verdict *verdict = &host->verdict;
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

	if (!ready || ready->status == UF_UNKNOWN || uf_same(ready->reason, UF_DISCOVERING))
		return leave("its health is not known yet");

	bool healthy = ready->status == UF_TRUE && !verdict->hold_down.withdrawn;

	if (healthy && !drained)
		return nothing;
	if (stale || (uf_condition_holds(verdict->conditions, UF_STALE) &&
		      !uf_same(ready->reason, UF_IN_MAINTENANCE)))
		return leave("what is known of its health is stale");
	if (!healthy)
		return for_unhealthy(arena, node, ready);
	if (is(node, "REBOOT"))
		return leave("it is healthy, but its reboot needs the drain");
	/* One that Slurm has set down stays down, and keeps a reason. */
	return (struct uf_drain_step){
		UF_DRAIN_END,
		.reason = is(node, "DOWN") ? UF_DRAIN_PREFIX "healthy again, but still set down"
					   : NULL,
	};
}
