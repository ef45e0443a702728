#include "k8s-sync/lead/candidate.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/config/keys.h"
#include "k8s-sync/clock.h"

#define SETTINGS_KEY "unifabric.yaml"
#define SETTINGS_ANNOTATION "unifabric.io/settings"

void uf_candidate_open(struct uf_candidate *candidate, struct uf_cluster *cluster)
{
	*candidate = (struct uf_candidate){
		.cluster = cluster,
		.election.link = uf_cluster_lease(cluster, UF_LEADER_NAME, ""),
		.election.leases = &cluster->caches[UF_LEASES],
		.settings = cluster->config->derive,
		.settings_due = true,
	};
}

static void end_term(struct uf_candidate *candidate)
{
	uf_leader_free(candidate->leader);
	candidate->leader = NULL;
}

void uf_candidate_resign(struct uf_candidate *candidate)
{
	end_term(candidate);
	candidate->election.wanted = false;
}

void uf_candidate_close(struct uf_candidate *candidate)
{
	end_term(candidate);
	uf_call_cancel(candidate->election.link.call);
	uf_arena_free(&candidate->settings_arena);
}

void uf_candidate_notice(struct uf_candidate *candidate, const struct uf_kind *kind,
			 const void *before, const void *after)
{
	candidate->settings_due |= kind == &uf_config_map_kind;
	if (candidate->leader)
		uf_leader_notice(candidate->leader, kind, before, after);
}

/* Only what differs from the defaults, so that a version without alarms has the same settings. How
 * the counter rules count is for each source to say. */
static const char *describe_alarms(struct uf_arena *arena, const struct uf_alarm_config *alarms)
{
	const struct uf_alarm_config *defaults = &uf_default_draft.config.derive.alarms;
	struct uf_strings parts = { 0 };

	if (alarms->limit != defaults->limit)
		uf_strings_add(arena, &parts,
			       uf_sprintf(arena, " alarms.limit=%" PRId64, alarms->limit));
	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++) {
		const struct uf_rule_config *is = &alarms->rules[rule],
					    *was = &defaults->rules[rule];
		bool retimed = rule > UF_RULE_TEMPERATURE &&
			       (is->count != was->count || is->window_ms != was->window_ms);

		if (retimed || is->severity != was->severity || is->unhealthy != was->unhealthy)
			uf_strings_add(arena, &parts,
				       uf_sprintf(arena, " %s=%s%s", uf_rule_name(rule),
						  uf_severity_name(is->severity),
						  is->unhealthy ? ",unhealthy" : ""));
		if (retimed)
			uf_strings_add(arena, &parts,
				       uf_sprintf(arena, ",%" PRId64 ",%" PRId64 "ms", is->count,
						  is->window_ms));
	}
	return uf_strings_join(arena, parts, "") ?: "";
}

static const char *describe_maintenance(struct uf_arena *arena,
					const struct uf_maintenance_config *is)
{
	const struct uf_maintenance_config *defaults = &uf_default_draft.config.derive.maintenance;
	struct uf_strings parts = { 0 };

	if (!uf_same(is->ignored_namespaces, defaults->ignored_namespaces))
		uf_strings_add(arena, &parts,
			       uf_sprintf(arena, " ignoredNamespaces=%s",
					  uf_or(is->ignored_namespaces, "")));
	if (is->automatic_limit)
		uf_strings_add(arena, &parts,
			       uf_sprintf(arena, " automatic=%" PRId64 ",%" PRId64 "ms",
					  is->automatic_limit, is->automatic_after_ms));
	return uf_strings_join(arena, parts, "") ?: "";
}

static const char *describe(struct uf_arena *arena, const struct uf_derive_config *settings)
{
	return uf_sprintf(arena,
			  "nodeTopoZoneLabelKey=%s enableScaleOutLeafGroup=%s restoreDelay=%" PRId64
			  "ms dryRun=%s%s%s",
			  settings->label_key, settings->enable_groups ? "true" : "false",
			  settings->restore_delay_ms, settings->dry_run ? "true" : "false",
			  describe_alarms(arena, &settings->alarms),
			  describe_maintenance(arena, &settings->maintenance));
}

static int read_settings(const struct uf_cluster *cluster, struct uf_arena *arena,
			 struct uf_derive_config *settings, struct uf_error *err)
{
	const struct uf_config_map *map = uf_cluster_get(cluster, UF_CONFIG_MAPS, UF_LEADER_NAME);
	const char *text = map ? uf_pairs_get(map->data, SETTINGS_KEY) : NULL;

	*settings = cluster->config->derive;
	if (!map)
		return 0;
	if (!text)
		return uf_fail(err, -EINVAL,
			       "ConfigMap " UF_LEADER_NAME ": it has no key " SETTINGS_KEY);
	return uf_config_override_derive(arena, "ConfigMap " UF_LEADER_NAME, text, settings, err);
}

/* A bad ConfigMap leaves the old settings in force. With no old ones we do not stand, since leading
 * by our own file could relabel every Node. */
static void update_settings(struct uf_candidate *candidate)
{
	struct uf_election *election = &candidate->election;
	struct uf_derive_config settings;
	struct uf_arena arena = { 0 };
	struct uf_error err;
	int rc = read_settings(candidate->cluster, &arena, &settings, &err);
	const char *summary = rc < 0 ? NULL : describe(&arena, &settings);

	if (rc == 0 && arena.failed)
		rc = uf_no_memory(&err);
	candidate->settings_due = rc == -ENOMEM;
	if (rc < 0)
		uf_log(UF_LOG_ERROR, "%s; %s", err.text,
		       election->wanted ? "the settings stay as they were"
					: "this process will not lead until that is mended");
	if (rc < 0 || uf_same(summary, election->annotation.value)) {
		uf_arena_free(&arena);
		return;
	}
	end_term(candidate);
	uf_arena_free(&candidate->settings_arena);
	candidate->settings_arena = arena;
	candidate->settings = settings;
	election->annotation = (struct uf_pair){ SETTINGS_ANNOTATION, summary };
	election->wanted = true;
}

static void follow(struct uf_candidate *candidate)
{
	const struct uf_lease *rival = uf_election_rival(&candidate->election);
	const char *ours = candidate->election.annotation.value;
	const char *theirs =
		rival ? uf_pairs_get(rival->meta.annotations, SETTINGS_ANNOTATION) : NULL;

	if (rival)
		uf_log_news(&candidate->logged, UF_LOG_INFO, "the leader is %s",
			    rival->spec.holder);
	if (ours && theirs && !uf_same(ours, theirs) &&
	    !uf_cluster_get(candidate->cluster, UF_CONFIG_MAPS, UF_LEADER_NAME))
		uf_log_news(
			&candidate->logged_settings, UF_LOG_WARNING,
			"the leader's settings differ from ours, so a failover would change "
			"labels: it has '%s' and we have '%s'; make them agree, or put them in the "
			"ConfigMap " UF_LEADER_NAME,
			theirs, ours);
}

int64_t uf_candidate_run(struct uf_candidate *candidate, bool more_coming, int64_t now_ms)
{
	if (candidate->settings_due)
		update_settings(candidate);
	if (!uf_election_won(&candidate->election, now_ms)) {
		if (candidate->leader)
			uf_log_news(&candidate->logged, UF_LOG_WARNING, "no longer the leader");
		end_term(candidate);
		follow(candidate);
		return candidate->settings_due ? now_ms + UF_SECOND : UF_NEVER;
	}
	if (now_ms < candidate->backoff.due_ms)
		return candidate->backoff.due_ms;
	if (!candidate->leader) {
		uf_log_news(&candidate->logged, UF_LOG_INFO, "leading, with %s",
			    candidate->election.annotation.value);
		candidate->leader = uf_leader_new(candidate->cluster, &candidate->settings);
	}

	int64_t wake_ms =
		candidate->leader ? uf_leader_run(candidate->leader, more_coming, now_ms) : 0;

	if (candidate->leader && !uf_leader_is_broken(candidate->leader))
		return wake_ms;
	uf_log_news(&candidate->logged, UF_LOG_ERROR,
		    "the leader ran out of memory, and starts again");
	end_term(candidate);
	uf_backoff_fail(&candidate->backoff, 5 * UF_SECOND, now_ms);
	return candidate->backoff.due_ms;
}

void uf_candidate_report(const struct uf_candidate *candidate, struct uf_sync_progress *progress,
			 const struct uf_error **problem)
{
	const struct uf_lease *rival = uf_election_rival(&candidate->election);

	uf_progress_worsen(progress, UF_SYNC_UNREACHABLE, candidate->election.link.problem.text);
	if (candidate->leader)
		progress->pending += uf_leader_backlog(candidate->leader, problem);
	else if (candidate->election.wanted &&
		 (!rival ||
		  (!uf_cache_saw_change(rival) && uf_lease_looks_lapsed(rival, uf_wall_ms()))))
		uf_progress_worsen(progress, UF_SYNC_WORKING, NULL); /* We are about to lead. */
}
