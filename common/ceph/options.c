/* Which value of an option a daemon gets. */
#include <ctype.h>
#include <string.h>

#include "common/base/text.h"
#include "common/ceph/conf.h"

/* The keys that are kept, with the defaults of Ceph 16. Those of UCX depend on the patch set. */
static const struct known_key {
	const char *key, *otherwise;
} known_keys[] = {
	{ "fsid", "" },
	{ "host", "" },
	{ "ms_type", "async+posix" },
	{ "ms_public_type", "" },
	{ "ms_cluster_type", "" },
	{ "ms_async_op_threads", "3" },
	{ "ms_async_rdma_cm", "false" },
	{ "ms_async_rdma_device_name", "" },
	{ "ms_async_rdma_gid_idx", "0" },
	{ "ms_async_rdma_local_gid", "" },
	{ "ms_async_rdma_port_num", "1" },
	{ "ms_async_rdma_roce_ver", "1" },
	{ "ms_async_rdma_type", "ib" },
	{ "ms_async_ucx_device", "" },
	{ "ms_async_ucx_event_polling", "" },
	{ "ms_async_ucx_tls", "" },
	{ "public_addr", "" },
	{ "public_network", "" },
	{ "cluster_addr", "" },
	{ "cluster_network", "" },
};

/* A value may name other options, and they others, in a loop too. */
enum { EXPANSION_LIMIT = 32 };

static const struct known_key *find_key(const char *key)
{
	for (size_t i = 0; i < UF_COUNT(known_keys); i++) {
		const char *a = key, *b = known_keys[i].key;

		while (*b && (*a == '-' ? '_' : tolower((unsigned char)*a)) == *b)
			a++, b++;
		if (!*a && !*b)
			return &known_keys[i];
	}
	return NULL;
}

bool uf_ceph_key_matters(const char *key)
{
	return find_key(key);
}

int uf_ceph_option_add(struct uf_arena *arena, struct uf_ceph_options *options,
		       struct uf_ceph_option option, struct uf_error *err)
{
	if (arena->failed)
		return uf_no_memory(err);
	if (strlen(option.value) > UF_CEPH_VALUE_LIMIT)
		return uf_fail(err, -E2BIG, "%s: the value is longer than the limit of %d bytes",
			       option.place, UF_CEPH_VALUE_LIMIT);
	if (options->n >= UF_CEPH_OPTION_LIMIT)
		return uf_fail(err, -E2BIG,
			       "%s: there are more network options than the limit of %d",
			       option.place, UF_CEPH_OPTION_LIMIT);
	UF_APPEND(arena, options, option);
	return 0;
}

/* How closely a section names the daemon, or 0 if it does not. The monitors also give client.a's
 * options to client.a.b. */
static size_t closeness(const char *section, const struct uf_ceph_daemon *daemon, bool monitors)
{
	const char *rest = uf_after(daemon->name, section);

	if (uf_same(section, "global"))
		return 1;
	if (rest && (!*rest || (*rest == '.' && (monitors || uf_same(section, daemon->type)))))
		return 1 + strlen(section);
	return 0;
}

static const struct uf_ceph_option *find_in_file(const struct uf_ceph_daemon *daemon,
						 const char *key)
{
	const struct uf_ceph_option *best = NULL;
	size_t best_closeness = 1;

	UF_EACH (option, daemon->options)
		if (uf_same(option->key, key) &&
		    closeness(option->section, daemon, false) >= best_closeness) {
			best = option;
			best_closeness = closeness(option->section, daemon, false);
		}
	return best;
}

/* Within one section a host beats another location, that a class, and that no mask. Returns 0 for
 * a row that is not for this daemon. Only the monitors know its rack and its class. */
static size_t rank_row(const struct uf_ceph *ceph, const struct uf_ceph_daemon *daemon,
		       const struct uf_ceph_option *row, bool *certain)
{
	const char *mask = uf_or(row->mask, ""), *host = uf_after(mask, "host:");
	const char *after_host = uf_after(host, uf_or(ceph->host, ""));
	size_t section = closeness(row->section, daemon, true);

	*certain = !*mask || (after_host && !*after_host);
	if (!section || (host && (!after_host || (*after_host && *after_host != '/'))) ||
	    (strstr(mask, "class:") && !uf_same(daemon->type, "osd")))
		return 0;
	return 4 * section + (host ? 3 : !*mask ? 0 : uf_after(mask, "class:") ? 1 : 2);
}

static struct uf_ceph_value get_from_monitors(const struct uf_ceph *ceph,
					      const struct uf_ceph_daemon *daemon, const char *key)
{
	const struct known_key *known = find_key(key);
	struct uf_ceph_value value = { key, known ? known->otherwise : NULL, NULL };
	size_t best = 0;
	bool certain;

	UF_EACH (row, ceph->dump) {
		size_t rank = uf_same(row->key, key) ? rank_row(ceph, daemon, row, &certain) : 0;

		if (rank > best && certain) {
			value = (struct uf_ceph_value){ key, row->value, row->place };
			best = rank;
		}
	}
	UF_EACH (row, ceph->dump)
		if (uf_same(row->key, key) && rank_row(ceph, daemon, row, &certain) > best &&
		    !uf_same(row->value, value.text))
			return (struct uf_ceph_value){ .key = key };
	return value;
}

static struct uf_ceph_value get_as_written(const struct uf_ceph *ceph,
					   const struct uf_ceph_daemon *daemon, const char *key)
{
	const struct uf_ceph_option *option = find_in_file(daemon, key);

	if (option)
		return (struct uf_ceph_value){ key, option->value, option->place };
	if (daemon->options_read && ceph->has_dump)
		return get_from_monitors(ceph, daemon, key);
	return (struct uf_ceph_value){ .key = key };
}

/* Returns false for a name that we cannot expand. Otherwise '*text' is NULL if it is unknown. */
static bool get_variable(const struct uf_ceph *ceph, const struct uf_ceph_daemon *daemon,
			 const char *name, const char **text)
{
	const char *const variables[][2] = {
		{ "cluster", daemon->cluster }, { "type", daemon->type }, { "name", daemon->name },
		{ "id", daemon->id },		{ "num", daemon->id },	  { "host", ceph->host },
	};

	if (uf_same(name, "host") && (*text = uf_or(get_as_written(ceph, daemon, name).text, NULL)))
		return true;
	for (size_t i = 0; i < UF_COUNT(variables); i++)
		if (uf_same(name, variables[i][0])) {
			*text = variables[i][1];
			return true;
		}
	if (!name || !find_key(name) || !uf_same(find_key(name)->key, name))
		return false;
	*text = get_as_written(ceph, daemon, name).text;
	return true;
}

static const char *expand(struct uf_arena *arena, const struct uf_ceph *ceph,
			  const struct uf_ceph_daemon *daemon, const char *text)
{
	const char *dollar;
	size_t done = 0;

	for (int n = 0; text && (dollar = strchr(text + done, '$')); n++) {
		bool braced = dollar[1] == '{';
		const char *name = dollar + 1 + braced, *inserted;
		size_t length =
			braced ? strcspn(name, "}") : strspn(name, "abcdefghijklmnopqrstuvwxyz_");

		if (n == EXPANSION_LIMIT || strlen(text) > UF_CEPH_VALUE_LIMIT)
			return NULL;
		done = dollar - text;
		if (braced && !name[length]) /* Ceph drops a brace that is not closed. */
			return uf_sprintf(arena, "%.*s$%s", (int)done, text, name);
		if (!get_variable(ceph, daemon, uf_strndup(arena, name, length), &inserted))
			done++;
		else if (inserted)
			text = uf_sprintf(arena, "%.*s%s%s", (int)done, text, inserted,
					  name + length + braced);
		else
			return NULL;
	}
	return text;
}

struct uf_ceph_value uf_ceph_get(struct uf_arena *arena, const struct uf_ceph *ceph,
				 const struct uf_ceph_daemon *daemon, const char *key)
{
	struct uf_ceph_value value = get_as_written(ceph, daemon, key);

	value.text = expand(arena, ceph, daemon, value.text);
	return value;
}

struct uf_ceph_value uf_ceph_get_type(struct uf_arena *arena, const struct uf_ceph *ceph,
				      const struct uf_ceph_daemon *daemon, const char *key)
{
	struct uf_ceph_value value = uf_ceph_get(arena, ceph, daemon, key);

	return uf_or(value.text, NULL) ? value : uf_ceph_get(arena, ceph, daemon, "ms_type");
}

/* Ceph too only looks for these words. */
enum uf_ceph_stack uf_ceph_stack_of(const char *type)
{
	if (!type)
		return UF_STACK_UNKNOWN;
	if (!strstr(type, "async"))
		return uf_same(type, "random") ? UF_STACK_POSIX : UF_STACK_INVALID;
	return strstr(type, "ucx")    ? UF_STACK_UCX
	       : strstr(type, "rdma") ? UF_STACK_RDMA
	       : strstr(type, "dpdk") ? UF_STACK_DPDK
				      : UF_STACK_POSIX;
}

bool uf_ceph_network_uses(struct uf_arena *arena, const struct uf_ceph *ceph,
			  const struct uf_ceph_daemon *daemon, const char *key,
			  enum uf_ceph_stack stack)
{
	const char *type = uf_ceph_get_type(arena, ceph, daemon, key).text;

	if (!uf_ceph_heeds(daemon, key))
		return false;
	if (type)
		return uf_ceph_stack_of(type) == stack;
	UF_EACH (option, daemon->options)
		if (strstr(option->key, "_type") && uf_ceph_stack_of(option->value) == stack)
			return false;
	return uf_or(uf_ceph_get(arena, ceph, daemon, uf_ceph_device_key(stack)).text, NULL);
}

bool uf_ceph_uses(struct uf_arena *arena, const struct uf_ceph *ceph,
		  const struct uf_ceph_daemon *daemon, enum uf_ceph_stack stack)
{
	return uf_ceph_network_uses(arena, ceph, daemon, "ms_public_type", stack) ||
	       uf_ceph_network_uses(arena, ceph, daemon, "ms_cluster_type", stack);
}

static void add_devices(struct uf_arena *arena, const struct uf_ceph *ceph,
			const struct uf_ceph_daemon *daemon, enum uf_ceph_stack stack,
			struct uf_ceph_devices *summary)
{
	const char *text = uf_ceph_get(arena, ceph, daemon, uf_ceph_device_key(stack)).text;

	if (!text || *text == '^' || uf_same(text, "all") ||
	    !uf_ceph_uses(arena, ceph, daemon, stack))
		return;

	struct uf_strings items = uf_strings_split(arena, text, ",");

	UF_EACH (item, items)
		uf_strings_add(arena, &summary->devices,
			       uf_text_clean(arena, uf_strndup(arena, *item, strcspn(*item, ":"))));
	if (items.n && !uf_same(summary->messenger, UF_CEPH_UCX))
		summary->messenger = stack == UF_STACK_UCX ? UF_CEPH_UCX : UF_CEPH_RDMA;
}

struct uf_ceph_devices uf_ceph_summarize(struct uf_arena *arena, const struct uf_ceph *ceph)
{
	struct uf_ceph_devices summary = { 0 };

	UF_EACH (daemon, ceph->daemons) {
		size_t n_before = summary.devices.n;

		if (uf_same(daemon->name, UF_CEPH_CLIENT) || daemon->maybe_elsewhere)
			continue;

		const char *fsid = uf_lower(uf_text_clean(
			arena, daemon->fsid ?: uf_ceph_get(arena, ceph, daemon, "fsid").text));

		if (n_before && !uf_same(fsid, summary.fsid))
			continue;
		add_devices(arena, ceph, daemon, UF_STACK_UCX, &summary);
		add_devices(arena, ceph, daemon, UF_STACK_RDMA, &summary);
		if (!summary.fsid || summary.devices.n > n_before)
			summary.fsid = fsid;
	}
	uf_strings_make_set(&summary.devices);
	return summary;
}
