/* Asks about each right on its own. A SelfSubjectRulesReview would list them all at once, but it
 * knows nothing of what a cloud's authorizer grants. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/names.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/host/doctor-cluster.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"

#define SAY(...) \
	UF_DIAGNOSE(exam, .check = "cluster-permissions", .subject = visit->subject, __VA_ARGS__)

static const struct {
	unsigned role;
	const char *name;
} roles[] = {
	{ UF_ROLE_HOOK, "unifabric-hook" },
	{ UF_ROLE_PUBLISHER, "unifabric-publisher" },
	{ UF_ROLE_LEADER, "unifabric-leader" },
	{ UF_ROLE_ENDPOINT, "unifabric-endpoint" },
};

#define AND_STATUS .patches_status = true
#define OPTIONAL .optional = true

/* What conf/rbac.yaml grants, to which a test holds it. */
static const struct rule {
	unsigned role;
	bool optional; /* Labels do without it. */
	bool patches_status;
	const struct uf_kind *kind;
	const char *verbs;
	const char *name; /* Of the one object that it is about. */
} rules[] = {
	{ UF_ROLE_HOOK, AND_STATUS, &uf_host_kind, "list watch create" },
	{ UF_ROLE_HOOK, .kind = &uf_lease_kind, "create patch" },

	{ UF_ROLE_PUBLISHER, AND_STATUS, &uf_host_kind, "list watch create" },
	{ UF_ROLE_PUBLISHER, AND_STATUS, &uf_fabric_kind, "list watch create" },
	{ UF_ROLE_PUBLISHER, AND_STATUS, &uf_switch_kind, "list watch create delete" },
	{ UF_ROLE_PUBLISHER, .kind = &uf_node_kind, "list watch" },
	{ UF_ROLE_PUBLISHER, .kind = &uf_lease_kind, "list watch create update" },
	{ UF_ROLE_PUBLISHER, OPTIONAL, .kind = &uf_alarm_kind, "list watch" },
	{ UF_ROLE_PUBLISHER, OPTIONAL, .kind = &uf_device_group_kind, "list watch" },
	{ UF_ROLE_PUBLISHER, OPTIONAL, AND_STATUS, &uf_maintenance_kind, "list watch" },
	{ UF_ROLE_PUBLISHER, OPTIONAL, AND_STATUS, &uf_action_kind, "list watch" },
	{ UF_ROLE_PUBLISHER, OPTIONAL, .kind = &uf_kubernetes_event_kind, "create" },

	{ UF_ROLE_LEADER, AND_STATUS, &uf_host_kind, "list watch create delete" },
	{ UF_ROLE_LEADER, AND_STATUS, &uf_group_kind, "list watch create delete" },
	{ UF_ROLE_LEADER, AND_STATUS, &uf_fabric_kind, "list watch" },
	{ UF_ROLE_LEADER, AND_STATUS, &uf_switch_kind, "list watch" },
	{ UF_ROLE_LEADER, .kind = &uf_node_kind, "list watch patch" },
	{ UF_ROLE_LEADER, .kind = &uf_lease_kind, "list watch create update delete" },
	{ UF_ROLE_LEADER, .kind = &uf_config_map_kind, "list watch", .name = UF_LEADER_NAME },
	{ UF_ROLE_LEADER, OPTIONAL, AND_STATUS, &uf_alarm_kind, "list watch create delete" },
	{ UF_ROLE_LEADER, OPTIONAL, .kind = &uf_device_group_kind, "list watch" },
	{ UF_ROLE_LEADER, OPTIONAL, AND_STATUS, &uf_maintenance_kind, "list watch" },
	{ UF_ROLE_LEADER, OPTIONAL, .kind = &uf_kubernetes_event_kind, "create" },

	{ UF_ROLE_ENDPOINT, OPTIONAL, .kind = &uf_secret_kind, "list watch" },
};

struct question {
	unsigned roles;	  /* Those that need it. */
	const char *text; /* Such as "patch fabricnodes/status". */
	const char *review;
	bool optional, answered, denied;
	struct uf_error problem;
};
struct questions UF_LIST(struct question);

static void add_question(struct uf_arena *arena, const struct uf_visit *visit,
			 const struct rule *rule, const char *verb, const char *subresource,
			 struct questions *questions)
{
	const struct uf_kind *kind = rule->kind;
	const char *slash = strchr(kind->api_version, '/');
	const char *text = uf_sprintf(arena, "%s %s%s%s", verb, kind->plural,
				      *subresource ? "/" : "", subresource);

	UF_EACH (question, *questions)
		if (uf_same(question->text, text)) {
			question->roles |= rule->role;
			return;
		}

	const char *name = rule->role == UF_ROLE_ENDPOINT ? visit->endpoint_secret : rule->name;
	/* The namespace and the name are DNS names, so nothing here needs escaping. */
	const char *review = uf_sprintf(
		arena,
		"{\"spec\": {\"resourceAttributes\": {\"verb\": \"%s\", \"group\": \"%.*s\", "
		"\"resource\": \"%s\", \"subresource\": \"%s\", \"namespace\": \"%s\", "
		"\"name\": \"%s\"}}}",
		verb, slash ? (int)(slash - kind->api_version) : 0, kind->api_version, kind->plural,
		subresource, kind->namespaced ? visit->namespace : "", name ?: "");

	UF_APPEND(arena, questions,
		  { .roles = rule->role,
		    .text = text,
		    .review = review,
		    .optional = rule->optional });
}

static struct questions list_questions(struct uf_arena *arena, const struct uf_visit *visit)
{
	unsigned wanted = visit->roles | (visit->may_import ? UF_ROLE_PUBLISHER : 0);
	struct questions questions = { 0 };

	for (const struct rule *rule = rules; rule < rules + UF_COUNT(rules); rule++) {
		if (!(rule->role & wanted))
			continue;

		struct uf_strings verbs = uf_strings_split(arena, rule->verbs, " ");

		UF_EACH (verb, verbs)
			add_question(arena, visit, rule, *verb, "", &questions);
		if (rule->patches_status)
			add_question(arena, visit, rule, "patch", "status", &questions);
	}
	return questions;
}

static const cJSON *status_member(const struct uf_reply *reply, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(
		cJSON_GetObjectItemCaseSensitive(reply->json, "status"), key);
}

static void take_answer(void *context, const struct uf_reply *reply)
{
	struct question *question = context;
	const cJSON *allowed = status_member(reply, "allowed");

	question->answered = true;
	question->denied = cJSON_IsFalse(allowed);
	if (!cJSON_IsBool(allowed))
		uf_error_set(&question->problem, "%s",
			     uf_or(reply->problem.text, "the reply holds no answer"));
}

static void ask(struct uf_arena *arena, struct uf_client *client, struct questions questions)
{
	UF_EACH (question, questions) {
		struct uf_request request = {
			.method = "POST",
			.path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
			.body = question->review,
			.on_reply = take_answer,
			.context = question,
		};

		if (!uf_client_send(client, &request))
			arena->failed = question->answered = true;
	}
	UF_EACH (question, questions)
		while (!question->answered)
			uf_client_poll(client, -1, UF_NEVER);
}

/* Servers before 1.28 do not tell. */
static const char *ask_for_user(struct uf_arena *arena, struct uf_client *client)
{
	struct uf_request request = { .method = "POST",
				      .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
				      .body = "{}" };
	struct uf_reply reply;

	uf_client_call(client, &request, &reply);

	const char *user =
		uf_text_clean(arena, uf_json_string(status_member(&reply, "userInfo"), "username"));

	cJSON_Delete(reply.json);
	return uf_shell_word(arena, user ?: "USER") ?: "";
}

static const char *bind_roles(struct uf_arena *arena, const struct uf_visit *visit,
			      const char *user, unsigned lacking)
{
	const char *commands = "kubectl apply -f " UF_DATADIR "/rbac.yaml";
	/* Each user's bindings need names of their own. */
	unsigned tag = (uint16_t)uf_text_digest(user);

	for (size_t i = 0; i < UF_COUNT(roles) && commands; i++) {
		const char *name = roles[i].name;

		if (roles[i].role & lacking & ~UF_ROLE_ENDPOINT)
			commands = uf_sprintf(arena,
					      "%s; kubectl create clusterrolebinding %s-%04x "
					      "--clusterrole %s --user %s",
					      commands, name, tag, name, user);
		if (roles[i].role & lacking && commands)
			commands = uf_sprintf(
				arena,
				"%s; kubectl create rolebinding %s-%04x -n %s --role %s --user %s",
				commands, name, tag, visit->namespace, name, user);
	}
	if (!commands || uf_same(visit->namespace, "unifabric"))
		return commands;
	return uf_sprintf(arena, "With the namespace in rbac.yaml changed to %s: %s",
			  visit->namespace, commands);
}

static const char *host_name(struct uf_arena *arena, const struct uf_visit *visit)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	return uf_object_name(arena, uf_or(visit->node_name, uf_or(getenv("NODE_NAME"), host)));
}

/* The policies know our own accounts by name, so binding more roles to one would not help. */
static const char *remedy_for(struct uf_arena *arena, const struct uf_visit *visit,
			      const char *user, unsigned lacking)
{
	const char *ours =
		uf_sprintf(arena, "system:serviceaccount:%s:unifabric-", visit->namespace);

	if (!ours || !uf_after(user, ours) || lacking == UF_ROLE_ENDPOINT)
		return bind_roles(arena, visit, user, lacking);
	if (visit->roles & UF_ROLE_HOOK && visit->roles & UF_ROLE_PUBLISHER)
		return "The hook and the plugin each need an identity from 'unifabric "
		       "credentials'. Name that of the role opensm in infiniband.kubeconfig.";
	return uf_sprintf(
		arena,
		"Apply this version's rbac.yaml or chart. If this host is no pod, have an "
		"administrator run 'unifabric credentials --role %s --name %s'.",
		visit->roles & UF_ROLE_PUBLISHER ? "opensm"
		: visit->roles & UF_ROLE_LEADER	 ? "leader"
						 : "hook|storage",
		host_name(arena, visit) ?: "NAME");
}

/* A review knows nothing of admission, so this tries the hook's heartbeat in a dry run. */
static void examine_policy(struct uf_exam *exam, const struct uf_visit *visit,
			   struct uf_client *client)
{
	struct uf_arena *arena = exam->arena;
	const char *host = host_name(arena, visit);
	const char *path = uf_kind_path(arena, &uf_lease_kind, visit->namespace, NULL);
	struct uf_request request = {
		.method = "POST",
		.path = uf_sprintf(arena, "%s?dryRun=All", uf_or(path, "")),
		.body = uf_sprintf(arena,
				   "{\"metadata\": {\"name\": \"" UF_HOST_LEASE_PREFIX "%s\"}}",
				   uf_or(host, "")),
	};
	struct uf_reply reply;

	if (!host || arena->failed)
		return;
	uf_client_call(client, &request, &reply);
	cJSON_Delete(reply.json);
	if (reply.status == 403 && strstr(reply.problem.text, "ValidatingAdmissionPolicy"))
		SAY(.severity = UF_CRITICAL, .message = "This host's identity is not for its name.",
		    .evidence = uf_strdup(arena, reply.problem.text),
		    .remedy =
			    uf_sprintf(arena,
				       "Correct nodeName, or have an administrator run 'unifabric "
				       "credentials --role hook|storage --name %s'.",
				       host));
}

/* The roles of which a right is denied. */
static unsigned find_lacking(const struct uf_visit *visit, struct questions questions)
{
	unsigned lacking = 0;

	UF_EACH (question, questions)
		if (question->denied)
			lacking |= question->roles;
	if (visit->may_import && !(lacking & UF_ROLE_PUBLISHER))
		lacking &= ~UF_ROLE_HOOK;
	return lacking & visit->roles;
}

static const char *consequence(unsigned vital)
{
	if (!vital)
		return "This host lacks rights for alarms, events or its API. Labels work without "
		       "them.";
	if (vital == UF_ROLE_LEADER)
		return "This host may become leader but lacks the rights: grant them, or set "
		       "leader.eligible to false.";
	return "This host lacks rights that it needs to publish.";
}

void uf_examine_rights(struct uf_exam *exam, const struct uf_visit *visit, struct uf_client *client)
{
	struct uf_arena *arena = exam->arena;
	struct questions questions = list_questions(arena, visit);
	struct uf_strings denied = { 0 };
	const char *problem = NULL;

	ask(arena, client, questions);

	unsigned lacking = find_lacking(visit, questions);
	unsigned vital = 0; /* Those of them that lack what labels need. */

	UF_EACH (question, questions) {
		if (question->denied && question->roles & lacking) {
			uf_strings_add(arena, &denied, question->text);
			vital |= question->optional ? 0 : question->roles & lacking;
		}
		problem = uf_or(question->problem.text, problem);
	}
	if (lacking) {
		const char *user = ask_for_user(arena, client);

		SAY(.severity = vital & ~UF_ROLE_LEADER ? UF_CRITICAL : UF_WARNING,
		    .message = consequence(vital),
		    .evidence = uf_sprintf(arena, "%s may not: %s.", user,
					   uf_strings_join(arena, denied, ", ") ?: ""),
		    .remedy = remedy_for(arena, visit, user, lacking));
	} else if (problem) {
		SAY(.severity = UF_INFO, .unknown = true,
		    .message = "It cannot be told whether this host has its rights.",
		    .evidence = problem, .remedy = "kubectl auth can-i --list");
	} else if (visit->roles & UF_ROLE_HOOK) {
		examine_policy(exam, visit, client);
	}
}
