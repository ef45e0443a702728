#include "contrib/cli/host/doctor-cluster.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/libraries.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/kinds.h"

#define LONGEST_NOTICE_MS (30 * 24 * UF_HOUR)

#define SAY(...) UF_DIAGNOSE(exam, .subject = visit->subject, __VA_ARGS__)

static const char *date_of(struct uf_arena *arena, int64_t ms)
{
	struct uf_time_text time = uf_time_text(ms);

	return uf_sprintf(arena, "%.10s %.5s UTC", time.text, time.text + 11) ?: "";
}

/* Notice is given in the last tenth of its life, so a short one that is rotated raises no alarm. */
static void examine_certificate(struct uf_exam *exam, const struct uf_visit *visit, const char *pem)
{
	int64_t from_ms, until_ms, now_ms = uf_wall_ms();

	if (!pem || !uf_certificate_life(pem, &from_ms, &until_ms))
		return;

	bool early = now_ms<from_ms, late = now_ms> until_ms;

	if (!early && until_ms - now_ms > MIN((until_ms - from_ms) / 10, LONGEST_NOTICE_MS))
		return;
	SAY(.check = "cluster-certificate", .severity = early || late ? UF_CRITICAL : UF_WARNING,
	    .message = early  ? "The client certificate is not valid yet."
		       : late ? "The client certificate has expired."
			      : "The client certificate expires soon.",
	    .evidence = uf_sprintf(exam->arena, "It is valid from %s to %s.",
				   date_of(exam->arena, from_ms), date_of(exam->arena, until_ms)),
	    .remedy = early ? "Check this host's clock: timedatectl"
			    : "Put a new certificate in the kubeconfig. The daemons take it up "
			      "without a restart.");
}

static void report_kubeconfig(struct uf_exam *exam, const struct uf_visit *visit, int error,
			      const struct uf_error *err)
{
	const char *evidence = uf_strdup(exam->arena, err->text);

	if (error == -ENOENT && !visit->kubeconfig && !uf_or(getenv("KUBECONFIG"), NULL))
		SAY(.check = "cluster-credentials", .severity = UF_INFO, .unknown = true,
		    .message = "This host has no kubeconfig, so no cluster was checked.",
		    .remedy = "If it is to publish, set kubernetes.kubeconfig in the config.");
	else if (geteuid() && strstr(err->text, strerror(EACCES)))
		SAY(.check = "cluster-credentials", .severity = UF_INFO, .unknown = true,
		    .message = "This user cannot read the credentials, so the cluster was not "
			       "checked.",
		    .evidence = evidence,
		    .remedy = "Run the doctor as the daemon's user, or as root.");
	else
		SAY(.check = "cluster-credentials", .severity = UF_CRITICAL,
		    .message = "The kubeconfig cannot be used.", .evidence = evidence,
		    .remedy = "Correct it, or name another in the config.");
}

static void report_refusal(struct uf_exam *exam, const struct uf_visit *visit, const char *server,
			   const struct uf_reply *reply)
{
	const char *problem = reply->problem.text;
	struct uf_diagnosis found = {
		.check = "cluster-connection",
		.subject = visit->subject,
		.severity = UF_CRITICAL,
		.message = "The API server cannot be reached.",
		.evidence = uf_sprintf(exam->arena, "%s: %s", server, problem),
		.remedy = "Check the kubeconfig's server and proxy-url, the route and any firewall "
			  "between, and that the API server is up.",
	};

	if (reply->status == 401 || strstr(problem, "system:anonymous")) {
		found.check = "cluster-credentials";
		found.message = "The API server does not accept the credentials.";
		found.remedy = "Put a current token or client certificate of this cluster in the "
			       "kubeconfig. 'unifabric credentials' makes a new one.";
	} else if (strstr(problem, "credential plugin")) {
		found.check = "cluster-credentials";
		found.message = "The kubeconfig's credential plugin gives no credentials.";
		found.remedy = "Make it work with no terminal, or use a token or a certificate.";
	} else if (uf_after(problem, "TLS") || uf_after(problem, "the server's certificate")) {
		found.message = "No trusted connection to the API server can be made.";
		found.remedy = "Check the kubeconfig's certificate-authority and tls-server-name, "
			       "and this host's clock.";
	} else if (reply->status) {
		found.message = "The server does not answer as a working API server does.";
	}
	UF_APPEND(exam->arena, &exam->diagnoses, found);
}

static void examine_server(struct uf_exam *exam, struct uf_visit *visit, struct uf_client *client)
{
	struct uf_reply reply;

	uf_client_call(client, &(struct uf_request){ .method = "GET", .path = UF_API_PATH },
		       &reply);
	/* A cluster may hide its discovery documents from a user whom it knows. */
	visit->reached = (uf_reply_ok(&reply) && reply.json) || reply.status == 404 ||
			 (reply.status == 403 && reply.json &&
			  !strstr(reply.problem.text, "system:anonymous"));
	if (visit->reached) {
		uf_examine_crds(exam, visit, client, &reply);
		uf_examine_rights(exam, visit, client);
	} else {
		if (uf_reply_ok(&reply))
			uf_error_set(&reply.problem, "the reply is not JSON");
		report_refusal(exam, visit, uf_client_server(client), &reply);
		UF_CANNOT_TELL(
			exam, .check = "cluster-crds", .subject = visit->subject,
			.message =
				"The CRDs cannot be checked until the server lets this host in.");
		UF_CANNOT_TELL(exam, .check = "cluster-permissions", .subject = visit->subject,
			       .message = "The permissions cannot be checked until the server lets "
					  "this host in.");
	}
	cJSON_Delete(reply.json);
}

void uf_examine_cluster(struct uf_exam *exam, struct uf_visit *visit)
{
	struct uf_client_options options = { visit->kubeconfig, visit->context,
					     .program = "unifabric" };
	struct uf_client *client = NULL;
	struct uf_access access;
	struct uf_error err;

	if (uf_libraries_load(&err) < 0) {
		SAY(.check = "cluster-connection", .severity = UF_INFO, .unknown = true,
		    .message = "The cluster was not checked, for want of a library.",
		    .evidence = uf_strdup(exam->arena, err.text),
		    .remedy = "Install libcurl and libcrypto.");
		return;
	}

	int error = uf_access_load(visit->kubeconfig, visit->context, &access, &err);

	if (!error) {
		examine_certificate(exam, visit, access.identity.certificate);
		uf_arena_free(&access.arena);
		error = uf_client_open(&options, &client, &err);
	}
	if (error)
		report_kubeconfig(exam, visit, error, &err);
	else
		examine_server(exam, visit, client);
	uf_client_close(client);
}
