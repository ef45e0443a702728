#include "lldpd-hook/gnmi/sample.h"

#include <ctype.h>
#include <math.h>

#include "lldpd-hook/gnmi/spelling.h"

/* How far a leaf has been matched, and what stood where the paths take anything. */
struct match {
	size_t depth;
	const char *name;
	int index; /* -1 if there is none. */
};

static bool step_fits(const char *pattern, const char *step, struct match *match)
{
	if (*pattern == '[' || *pattern == '*') {
		if (!match->name)
			match->name = step;
		else if (isdigit((unsigned char)step[0]) && !step[1])
			match->index = step[0] - '0';
		return true;
	}
	for (; *pattern && *pattern != '/'; pattern++, step++) {
		if (*pattern == '#' && isdigit((unsigned char)*step))
			match->index = *step - '0';
		else if (*pattern != *step)
			return false;
	}
	return !*step;
}

static bool advance(const char *path, const struct uf_gnmi_leaf *leaf, struct match *match)
{
	while (*path) {
		if (match->depth == leaf->depth ||
		    !step_fits(path, leaf->steps[match->depth++], match))
			return false;
		path += strcspn(path, "/");
		path += *path == '/';
	}
	return true;
}

static bool read_count(const char *text, uint64_t *count)
{
	if (!*text || text[strspn(text, "0123456789")])
		return false;
	errno = 0;

	uint64_t value = strtoull(text, NULL, 10);

	if (!errno)
		*count = value;
	return !errno;
}

static bool read_priority(const char *text, int priority, uint64_t divisor,
			  struct uf_by_priority *counts)
{
	uint64_t count;

	if (priority < 0 || priority >= UF_PRIORITIES || !read_count(text, &count))
		return false;
	counts->values[priority] = count / divisor;
	counts->given |= 1U << priority;
	return true;
}

/* A unit may follow. SONiC has "N/A" for what it cannot measure, and "-inf" for no light. */
static bool read_measure(const char *text, float least, float most, float *measure)
{
	char *end;
	float value = strtof(text, &end);

	if (end == text || !(value >= least && value <= most))
		return false;
	*measure = value;
	return true;
}

static bool read_lane(const char *text, int lane, float *dbm)
{
	return lane <= UF_MODULE_LANES && read_measure(text, -INFINITY, 40, &dbm[MAX(lane, 0)]);
}

static bool read_flag(const char *text, const char *set, const char *unset, bool *flag)
{
	*flag = !strcasecmp(text, set);
	return *flag || !strcasecmp(text, unset);
}

static bool read_state(const char *text, struct uf_sample_entry *entry)
{
	enum uf_part_state state = uf_spell_part_state(text);

	entry->absent |= state == UF_PART_IS_ABSENT;
	entry->failed = state == UF_PART_HAS_FAILED;
	return entry->has_state = state != UF_PART_IS_UNKNOWN;
}

/* Only the first counts, so that a switch that repeats itself takes no more memory. */
static bool read_name(struct uf_sample *sample, const char *text, const char **name)
{
	if (!*name && *uf_spell_text(text).text)
		*name = uf_text_clean(&sample->arena, text);
	return *name;
}

/* Returns whether 'text' made sense. */
static bool store(struct uf_sample *sample, struct uf_sample_entry *entry, int gauge, int index,
		  const char *text)
{
	switch (gauge) {
	case UF_PFC_RX:
		return read_priority(text, index, 1, &entry->pfc_rx);
	case UF_PFC_TX:
		return read_priority(text, index, 1, &entry->pfc_tx);
	case UF_PFC_PAUSED_US:
		return read_priority(text, index, 1, &entry->paused_us);
	case UF_PFC_PAUSED_NS:
		return read_priority(text, index, 1000, &entry->paused_us);
	case UF_RX_DBM:
		return read_lane(text, index, entry->rx_dbm);
	case UF_TX_DBM:
		return read_lane(text, index, entry->tx_dbm);
	case UF_CELSIUS:
		return read_measure(text, -128, 256, &entry->celsius);
	case UF_ALIAS:
		return read_name(sample, text, &entry->alias);
	case UF_MODULE:
		return read_name(sample, text, &entry->module);
	case UF_PART_TYPE:
		return read_name(sample, text, &entry->type);
	case UF_PART_PRESENT:
		return read_flag(text, "false", "true", &entry->absent);
	case UF_PART_EMPTY:
		return read_flag(text, "true", "false", &entry->absent);
	case UF_PART_STATE:
		return read_state(text, entry);
	case UF_PART_TOO_HOT:
		return entry->has_alarm = read_flag(text, "true", "false", &entry->too_hot);
	default:
		if (!read_count(text, &entry->counts[gauge]))
			return false;
		if (!entry->given || gauge == UF_RX_BYTES)
			entry->counted_ms = sample->now_ms;
		entry->given |= UINT64_C(1) << gauge;
		return true;
	}
}

/* Returns NULL for one that is left out, and if the arena has failed. */
static struct uf_sample_entry *entry_of(struct uf_sample *sample, const struct uf_topic *topic,
					const char *raw_name)
{
	struct uf_map *shelf = &sample->shelves[topic->shelf];
	struct uf_spelt name = uf_spell_part_name(topic->label, raw_name);
	struct uf_sample_entry *entry = uf_map_get(shelf, name.text);

	if (entry || !*name.text || uf_map_count(shelf) >= UF_SHELF_LIMIT ||
	    (topic->shelf == UF_OF_PORTS && !uf_is_fabric_port(sample->dialect, name.text)))
		return entry;
	entry = UF_NEW(&sample->arena, struct uf_sample_entry, 1);
	if (!entry || uf_map_put(shelf, name.text, entry) < 0) {
		sample->arena.failed = true;
		return NULL;
	}
	entry->celsius = NAN;
	for (size_t i = 0; i < UF_COUNT(entry->rx_dbm); i++)
		entry->rx_dbm[i] = entry->tx_dbm[i] = NAN;
	return entry;
}

static bool read_for_topic(struct uf_sample *sample, const struct uf_topic *topic,
			   const struct uf_gnmi_leaf *leaf)
{
	struct match start = { .index = -1 };

	if (!advance(topic->path, leaf, &start))
		return false;
	for (const struct uf_gauge_rule *rule = topic->rules; rule->path; rule++) {
		struct match match = start;

		if (!advance(rule->path, leaf, &match) || match.depth != leaf->depth)
			continue;

		struct uf_sample_entry *entry = entry_of(sample, topic, uf_or(match.name, ""));

		return entry && store(sample, entry, rule->gauge, match.index, leaf->value);
	}
	return false;
}

int uf_sample_read(void *context, const struct uf_gnmi_leaf *leaf, struct uf_error *err)
{
	struct uf_sample *sample = context;
	const struct uf_topic *topics = sample->dialect->topics;

	for (size_t i = 0; leaf->value && topics[i].path; i++)
		if (sample->asked & 1U << i && read_for_topic(sample, &topics[i], leaf))
			sample->told |= 1U << i;
	return sample->arena.failed ? uf_no_memory(err) : 0;
}

void uf_sample_clear(struct uf_sample *sample)
{
	for (size_t i = 0; i < UF_N_SHELVES; i++)
		uf_map_clear(&sample->shelves[i], NULL);
	uf_arena_free(&sample->arena);
	*sample = (struct uf_sample){ .dialect = sample->dialect };
}
