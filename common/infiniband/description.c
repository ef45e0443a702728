#include "common/infiniband/description.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "common/base/text.h"
#include "common/model/names.h"

enum { AGGREGATION_NODE_DEVICE_ID = 0xcf09 };

struct word {
	const char *start;
	size_t length;
};

static struct word word_at(const char *text)
{
	while (*text == ' ')
		text++;
	return (struct word){ text, strchrnul(text, ' ') - text };
}

static struct word word_after(struct word word)
{
	return word_at(word.start + word.length);
}

/* Whether 'text' starts with one of 'prefixes', and then a digit. */
static bool is_numbered(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		const char *rest = uf_after(text, *prefixes);

		if (rest && isdigit((unsigned char)*rest))
			return true;
	}
	return false;
}

static bool is_usual_device(struct word word)
{
	static const char *const prefixes[] = { "mlx5_", "HCA-",  "mlx4_", "mlx5_bond_", "ibp",
						"ibP",	 "ibs",	  "ibo",   "hfi1_",	 "qib",
						"mthca", "ipath", NULL };

	return is_numbered(word.start, prefixes);
}

static const char *copy_device(struct uf_arena *arena, struct word word)
{
	for (size_t i = 0; i < word.length; i++)
		if (!isalnum((unsigned char)word.start[i]) && !strchr("_-.", word.start[i]))
			return NULL;
	return word.length ? uf_strndup(arena, word.start, word.length) : NULL;
}

/* udev can give a device any name, so a last word that follows the host is taken on trust. */
static const char *find_device(struct uf_arena *arena, const char *text, struct word host)
{
	struct word next = word_at(strchrnul(host.start + host.length, ' '));

	for (struct word word = word_at(text); word.length; word = word_after(word))
		if (word.start != host.start && is_usual_device(word))
			return copy_device(arena, word);
	return word_after(next).length ? NULL : copy_device(arena, next);
}

static bool is_factory_adapter(const char *text)
{
	static const char *const vendors[] = { "QLogic ", "Voltaire ", "Topspin ", "NVIDIA " };

	for (size_t i = 0; i < UF_COUNT(vendors); i++)
		if (uf_after(text, vendors[i]))
			return true;
	return strstr(text, "Mellanox Technologies") ||
	       (uf_after(text, "MT") && strstr(text, " ConnectX"));
}

static enum uf_description_kind kind_of_host(const char *host)
{
	static const char *const installers[] = { "almalinux", "archlinux", "centos",
						  "debian",    "fedora",    "install",
						  "linux",     "nixos",	    "rhel",
						  "rocky",     "ubuntu",    "ubuntu-server" };

	if (!host)
		return UF_DESCRIBES_NOTHING;

	size_t length = strchrnul(host, '.') - host;
	const char *rest = uf_after(host, "localhost");

	if (rest && rest + strspn(rest, "46") == host + length)
		return UF_DESCRIBES_LOCALHOST;
	for (size_t i = 0; i < UF_COUNT(installers); i++)
		if (*host == *installers[i] && !strncmp(host, installers[i], length) &&
		    !installers[i][length])
			return UF_DESCRIBES_INSTALLER;
	return UF_DESCRIBES_HOST;
}

/* Returns group 1, or nothing. Only errno tells a lack of memory from a text that does not match.
 */
static struct word capture(struct uf_arena *arena, const regex_t *pattern, const char *text)
{
	regmatch_t match[2];

	errno = 0;
	if (pattern && !regexec(pattern, text, UF_COUNT(match), match, 0) && match[1].rm_so >= 0)
		return (struct word){ text + match[1].rm_so, match[1].rm_eo - match[1].rm_so };
	arena->failed |= errno == ENOMEM;
	return (struct word){ 0 };
}

struct uf_description uf_description_read(struct uf_arena *arena, const char *text,
					  const regex_t *pattern)
{
	if (!text)
		return (struct uf_description){ .kind = UF_DESCRIBES_NOTHING };
	if (is_factory_adapter(text))
		return (struct uf_description){ .kind = UF_DESCRIBES_FACTORY };

	struct word host = word_at(text), captured = capture(arena, pattern, text);

	if (captured.length)
		host = captured;
	else if (is_usual_device(host) && !word_after(host).length) /* The host name was empty. */
		return (struct uf_description){ UF_DESCRIBES_NOTHING, NULL,
						copy_device(arena, host) };

	const char *name = uf_object_name(arena, uf_strndup(arena, host.start, host.length));
	enum uf_description_kind kind = kind_of_host(name);

	return (struct uf_description){ kind, kind == UF_DESCRIBES_LOCALHOST ? NULL : name,
					find_device(arena, text, host) };
}

bool uf_is_aggregation_node(const char *text, uint16_t device_id)
{
	return device_id == AGGREGATION_NODE_DEVICE_ID ||
	       (text && strstr(text, " Aggregation Node"));
}

enum uf_peer_kind uf_ib_node_kind(const struct uf_ib_node *node, const char *description)
{
	if (node->kind != UF_IB_ADAPTER)
		return node->kind == UF_IB_SWITCH ? UF_PEER_SWITCH : UF_PEER_ROUTER;
	return uf_is_aggregation_node(description, node->device_id) ? UF_PEER_AGGREGATION
								    : UF_PEER_HOST;
}

bool uf_ib_peer_has_host(struct uf_arena *arena, const struct uf_peer *peer)
{
	return peer->kind == UF_PEER_HOST && uf_is_object_name(peer->sys_name) &&
	       uf_description_read(arena, peer->sys_name, NULL).kind == UF_DESCRIBES_HOST;
}

bool uf_is_rdma_device_name(const char *device)
{
	return device && !uf_after(device, "HCA-");
}

static bool is_factory_switch(const char *text)
{
	static const char *const patterns[] = {
		"*Mellanox Technologies",  "* Voltaire",	  "ISR[0-9]* Voltaire *",
		"Voltaire * ports switch", "Sun DCS * localhost", "localhost",
	};

	for (size_t i = 0; i < UF_COUNT(patterns); i++)
		if (!fnmatch(patterns[i], text, 0))
			return true;
	return false;
}

/* Reads "NAME:MODEL/U1". A director has its board before the unit, as in "MCS8500/L20/U2". A
 * Q3400 has four units and no boards. */
static const char *managed_switch_name(struct uf_arena *arena, const char *text)
{
	const char *model = strrchr(text, ':') ?: strchrnul(text, '/');
	const char *chip = strchrnul(model, '/');
	bool one_chip = !strcmp(chip, "/U1") && !uf_after(model, ":Q3");
	const char *name = uf_text_clean(arena, uf_strndup(arena, text, model - text));

	if (!uf_or(name, NULL) || is_factory_switch(name))
		return NULL;
	return one_chip ? name : uf_sprintf(arena, "%s%s", name, chip);
}

const char *uf_description_switch_name(struct uf_arena *arena, const char *text)
{
	const char *managed = uf_after(text, "MF0;");

	if (managed)
		return managed_switch_name(arena, managed);
	return !text || is_factory_switch(text) ? NULL : text;
}
