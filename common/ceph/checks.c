/* Visits each daemon, and holds the checks that need only Ceph's options. */
#include <stdlib.h>
#include <string.h>

#include "common/base/abridge.h"
#include "common/ceph/visit.h"

enum { DAEMONS_NAMED = 4, REMARK_LIMIT = 100, OTHERS_COMPARED = 16, TEXT_SIZE = 1024 };

struct uf_ceph_value uf_ceph_ask(struct uf_ceph_visit *v, const char *key)
{
	struct uf_ceph_value value = uf_ceph_get(&v->arena, v->ceph, v->daemon, key);

	if (!value.text && !uf_strings_have(v->unknown_keys, key))
		uf_strings_add(&v->arena, &v->unknown_keys, key);
	return value;
}

const char *uf_ceph_cite(struct uf_ceph_visit *v, struct uf_ceph_value value)
{
	return uf_or(UF_TEXT(v, "%s = %.200s (%s)", value.key, uf_or(value.text, "\"\""),
			     uf_or(value.place, "Ceph's default")),
		     "");
}

bool uf_ceph_is_true(const char *text)
{
	char *end;

	return text && (!strcasecmp(text, "true") || (strtol(text, &end, 10) && !*end));
}

/* Returns NULL if there is no room for another. */
static struct uf_ceph_remark *find_remark(struct uf_ceph_visit *v, struct uf_diagnosis diagnosis)
{
	UF_EACH (remark, v->remarks)
		if (uf_same(remark->diagnosis.check, diagnosis.check) &&
		    uf_same(remark->diagnosis.subject, diagnosis.subject))
			return remark;
	return v->remarks.n < REMARK_LIMIT ? UF_PUSH(&v->arena, &v->remarks) : NULL;
}

void uf_ceph_remark(struct uf_ceph_visit *v, struct uf_diagnosis diagnosis)
{
	diagnosis.subject = uf_or(uf_text_clean(&v->arena, diagnosis.subject), "?");

	struct uf_ceph_remark *remark = find_remark(v, diagnosis);

	if (!remark)
		return;
	if (!remark->diagnosis.check || (remark->diagnosis.unknown && !diagnosis.unknown))
		*remark = (struct uf_ceph_remark){ .diagnosis = diagnosis };
	if (v->daemon && remark->diagnosis.unknown == diagnosis.unknown &&
	    !uf_strings_have(remark->daemons, v->daemon->name))
		uf_strings_add(&v->arena, &remark->daemons, v->daemon->name);
}

static void check_files(struct uf_ceph_visit *v)
{
	UF_EACH (problem, v->ceph->problems) {
		struct uf_diagnosis refusal = {
			.check = "ceph-config",
			.subject = problem->path,
			.severity = UF_CRITICAL,
			.message = "Ceph refuses this file, so nothing that reads it will start",
			.evidence = problem->cause,
			.remedy = "Mend that line, and try the file with: ceph-conf -c FILE -L",
		};

		if (problem->refused)
			uf_ceph_remark(v, refusal);
		else
			UF_CEPH_CANNOT_TELL(
				v, .check = "ceph-config", .subject = problem->path,
				.message = "Ceph's settings here could not be read",
				.evidence = problem->cause,
				.remedy = "Run this as root, or mend the file or its path");
	}
}

static void check_spelling(struct uf_ceph_visit *v)
{
	UF_EACH (option, v->daemon->options) {
		if (!strpbrk(option->key, "-ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
			continue;

		char *proper = uf_lower(uf_strdup(&v->arena, option->key));

		for (char *dash = proper; dash && (dash = strchr(dash, '-'));)
			*dash = '_';
		UF_CEPH_WARN(
			v, .check = "ceph-config", .subject = option->key,
			.message = UF_TEXT(v, "Ceph ignores the key %s, for its dashes or capitals",
					   option->key),
			.evidence = option->place, .remedy = UF_TEXT(v, "Write %s", proper));
	}
}

static bool differ(const char *a, const char *b)
{
	return uf_ceph_stack_of(a) > UF_STACK_INVALID && uf_ceph_stack_of(b) > UF_STACK_INVALID &&
	       uf_ceph_stack_of(a) != uf_ceph_stack_of(b);
}

/* Says so, and returns true, if the daemons end up with different types on the network of 'key'. */
static bool clash(struct uf_ceph_visit *v, const char *key, const struct uf_ceph *its_host,
		  const struct uf_ceph_daemon *other, const char *name)
{
	struct uf_ceph_value mine = uf_ceph_get_type(&v->arena, v->ceph, v->daemon, key);
	struct uf_ceph_value theirs = uf_ceph_get_type(&v->arena, its_host, other, key);

	if (!uf_ceph_heeds(other, key) || !differ(mine.text, theirs.text))
		return false;
	if (uf_same(mine.key, theirs.key))
		key = mine.key;
	else if (!uf_ceph_get(&v->arena, v->ceph, v->daemon, key).text ||
		 !uf_ceph_get(&v->arena, its_host, other, key).text)
		return false; /* The monitors may give one what the other has from its file. */

	struct uf_diagnosis diagnosis = {
		.check = "ceph-messenger",
		.subject = key,
		.severity = UF_CRITICAL,
		.message = UF_TEXT(v, "%s differs between %s and %s, so they cannot talk", key,
				   v->daemon->name, name),
		.evidence = UF_TEXT(v, "%s has %s, against %s", name, uf_ceph_cite(v, theirs),
				    uf_ceph_cite(v, mine)),
		.remedy =
			UF_TEXT(v, "Give %s one value, under [global] in every daemon's file", key),
	};

	uf_ceph_remark(v, diagnosis);
	return true;
}

/* Whether an option is set for some daemons that are not this host's. */
static bool is_for_others(const struct uf_ceph *ceph, const struct uf_ceph_option *option)
{
	const char *host = uf_after(option->mask, "host:");

	if (option->mask)
		return host && !uf_same(host, ceph->host);
	UF_EACH (daemon, ceph->daemons)
		if (uf_same(option->section, daemon->name) ||
		    uf_same(option->section, daemon->type))
			return false;
	return !uf_same(option->section, "global");
}

/* The daemons of other hosts are taken to have the same file. */
static void compare_with_others(struct uf_ceph_visit *v, const char *key, const char *mine,
				struct uf_ceph_options options)
{
	struct uf_ceph_daemon other = *v->daemon;
	struct uf_ceph its_host = *v->ceph;
	size_t n = 0;

	UF_EACH (option, options) {
		if (!(uf_same(option->key, key) || uf_same(option->key, "ms_type")) ||
		    !differ(mine, option->value) || !is_for_others(v->ceph, option))
			continue;
		its_host.host = uf_after(option->mask, "host:");
		other.name = uf_same(option->section, "global") ? "osd" : option->section;
		other.type = uf_strndup(&v->arena, other.name, strcspn(other.name, "."));

		const char *name = option->mask ? UF_TEXT(v, "%s/%s", option->section, option->mask)
						: option->section;

		if (clash(v, key, &its_host, &other, name) || ++n == OTHERS_COMPARED)
			return;
	}
}

static bool same_cluster(const struct uf_ceph_daemon *a, const struct uf_ceph_daemon *b)
{
	return uf_same(a->cluster, b->cluster) &&
	       (!a->fsid || !b->fsid || uf_same(a->fsid, b->fsid));
}

static void check_messenger(struct uf_ceph_visit *v, const char *key)
{
	if (!uf_ceph_heeds(v->daemon, key))
		return;

	struct uf_ceph_value mine = uf_ceph_ask(v, key);

	if (!uf_or(mine.text, NULL))
		mine = uf_ceph_ask(v, "ms_type");
	if (uf_ceph_stack_of(mine.text) == UF_STACK_INVALID)
		UF_CEPH_WARN(v, .check = "ceph-messenger", .subject = mine.key,
			     .message = UF_TEXT(v, "%s names no messenger that Ceph has", mine.key),
			     .evidence = uf_ceph_cite(v, mine),
			     .remedy = "Write async+posix, async+rdma or async+ucx");
	for (const struct uf_ceph_daemon *other = v->ceph->daemons.items; other < v->daemon;
	     other++)
		if (same_cluster(other, v->daemon) && clash(v, key, v->ceph, other, other->name))
			return;
	compare_with_others(v, key, mine.text, v->daemon->options);
	compare_with_others(v, key, mine.text, v->ceph->dump);
}

static void check_polling(struct uf_ceph_visit *v)
{
	struct uf_ceph_value polling = uf_ceph_ask(v, "ms_async_ucx_event_polling");

	if (!uf_ceph_is_true(polling.text))
		return;

	const char *threads =
		uf_ceph_get(&v->arena, v->ceph, v->daemon, "ms_async_op_threads").text;
	struct uf_diagnosis cost = {
		.check = "ceph-polling",
		.subject = polling.key,
		.severity = UF_INFO,
		.message = UF_TEXT(v,
				   "Event polling lowers latency, but keeps a CPU busy for each "
				   "messenger thread even when idle: %.8s for each daemon%s",
				   uf_or(threads, "3"), threads ? "" : " by default"),
		.evidence = uf_ceph_cite(v, polling),
		.remedy = "If CPUs are short, set ms_async_ucx_event_polling = false, or lower "
			  "ms_async_op_threads",
	};

	uf_ceph_remark(v, cost);
}

static void visit_daemon(struct uf_ceph_visit *v)
{
	bool rdma = false;

	check_spelling(v);
	check_messenger(v, "ms_public_type");
	check_messenger(v, "ms_cluster_type");
	for (enum uf_ceph_stack stack = UF_STACK_RDMA; stack <= UF_STACK_UCX; stack++) {
		if (!uf_ceph_uses(&v->arena, v->ceph, v->daemon, stack))
			continue;
		rdma = true;
		uf_ceph_check_devices(v, stack);
		if (stack == UF_STACK_UCX)
			check_polling(v);
	}
	if (rdma && !v->daemon->maybe_elsewhere && !uf_same(v->daemon->name, UF_CEPH_CLIENT))
		uf_ceph_check_unit(v);
}

static void report_unknown_keys(struct uf_ceph_visit *v)
{
	bool dump = v->ceph->has_dump;

	uf_strings_make_set(&v->unknown_keys);
	if (v->unknown_keys.n)
		UF_CEPH_CANNOT_TELL(
			v, .check = "ceph-config", .subject = "monitors",
			.message = dump ? "Some of Ceph's settings depend on a rack, a device "
					  "class or a variable that is not known here"
					: "The monitors may hold settings that Ceph's files lack",
			.evidence = UF_TEXT(v, "not known: %s",
					    uf_strings_join(&v->arena, v->unknown_keys, ", ")),
			.remedy =
				dump ? "ceph config show DAEMON"
				     : "ceph config dump -f json | unifabric doctor --ceph-dump -");
}

static void hand_over(struct uf_exam *exam, struct uf_ceph_visit *v, struct uf_ceph_remark remark)
{
	struct uf_diagnosis said = remark.diagnosis;
	size_t n = remark.daemons.n;

	if (n)
		said.evidence = UF_TEXT(v, "%s, for %s", said.evidence,
					uf_abridge(&v->arena, remark.daemons, DAEMONS_NAMED, n));
	said.subject = uf_text_clean_long(exam->arena, said.subject, TEXT_SIZE);
	said.message = uf_text_clean_long(exam->arena, said.message, TEXT_SIZE);
	said.evidence = uf_text_clean_long(exam->arena, said.evidence, TEXT_SIZE);
	said.remedy = uf_text_clean_long(exam->arena, said.remedy, TEXT_SIZE);
	UF_APPEND(exam->arena, &exam->diagnoses, said);
}

void uf_examine_ceph(struct uf_exam *exam, const struct uf_ceph *ceph,
		     const struct uf_machine *machine)
{
	struct uf_ceph_visit v = { .ceph = ceph, .machine = machine };

	check_files(&v);
	UF_EACH (daemon, ceph->daemons) {
		v.daemon = daemon;
		if (daemon->options_read)
			visit_daemon(&v);
	}
	v.daemon = NULL;
	report_unknown_keys(&v);
	UF_EACH (remark, v.remarks)
		hand_over(exam, &v, *remark);
	exam->arena->failed |= v.arena.failed;
	uf_arena_free(&v.arena);
}
