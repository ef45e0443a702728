#include "contrib/cli/cluster/scrape.h"

#include <arpa/inet.h>
#include <bsd/stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/model/names.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/output/document.h"

/* Prometheus finds its targets in Endpoints or in EndpointSlices, by its version and settings. */
#define LABELS \
	"\"app.kubernetes.io/name\": \"unifabric-host\", \"app.kubernetes.io/instance\": \"%1$s\""
#define OBJECT(version, kind, more_labels)                                          \
	"{\"apiVersion\": \"" version "\", \"kind\": \"" kind "\", \"metadata\": {" \
	"\"name\": \"%1$s\", \"namespace\": \"%2$s\", \"labels\": {" LABELS more_labels "}}, "
#define PORTS "\"ports\": [{\"name\": \"metrics\", \"port\": %3$d}]"

/* clang-format off */
#define OBJECTS \
	"{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [" \
	OBJECT("v1", "Service", "") \
		"\"spec\": {\"clusterIP\": \"None\", " PORTS "}}, " \
	OBJECT("v1", "Endpoints", ", \"endpointslice.kubernetes.io/skip-mirror\": \"true\"") \
		"\"subsets\": [{\"addresses\": [{\"ip\": \"%4$s\"}], " PORTS "}]}, " \
	OBJECT("discovery.k8s.io/v1", "EndpointSlice", ", \"kubernetes.io/service-name\": \"%1$s\"") \
		"\"addressType\": \"%5$s\", \"endpoints\": [{\"addresses\": [\"%4$s\"]}], " PORTS "}, " \
	OBJECT("monitoring.coreos.com/v1", "ServiceMonitor", "") \
		"\"spec\": {\"selector\": {\"matchLabels\": {" LABELS "}}, " \
		"\"endpoints\": [{\"port\": \"metrics\", " \
		"\"relabelings\": [{\"targetLabel\": \"node\", \"replacement\": \"%6$s\"}]}]}}" \
	"]}"
/* clang-format on */

enum { DEFAULT_PORT = 5025 };

struct target {
	char address[INET6_ADDRSTRLEN];
	int family, port;
};

static bool parse_target(char *text, struct target *target)
{
	char *port = strchr(text, ':'), *bracket = strchr(text, ']');
	struct in6_addr binary;

	if (*text == '[' && bracket && (!bracket[1] || bracket[1] == ':')) {
		port = bracket[1] ? bracket + 1 : NULL;
		*bracket = '\0';
		text++;
	} else if (port != strrchr(text, ':')) {
		port = NULL;
	}
	if (port)
		*port++ = '\0';
	target->port = port ? (int)strtonum(port, 1, UINT16_MAX, NULL) : DEFAULT_PORT;
	target->family = strchr(text, ':') ? AF_INET6 : AF_INET;
	return target->port && inet_pton(target->family, text, &binary) == 1 &&
	       inet_ntop(target->family, &binary, target->address, sizeof(target->address));
}

/* A Service's name is short and has no dot. */
static const char *service_name(struct uf_arena *arena, const char *account)
{
	if (uf_is_dns_label(account))
		return account;
	return uf_sprintf(arena, "%.*s-%08x", (int)MIN(strcspn(account, "."), 54), account,
			  (uint32_t)uf_text_digest(account));
}

int uf_scrape_print(struct uf_cli *cli, const struct uf_account *account, const char *target)
{
	const char *name = service_name(&cli->arena, account->name);
	char *text = uf_strdup(&cli->arena, target);
	struct target parsed;

	if (!name || !text)
		return uf_cli_no_memory(cli);
	if (!parse_target(text, &parsed))
		return uf_cli_misuse(cli,
				     "--scrape takes an IP address and a port or none, as in "
				     "10.0.0.7:5025 or [fd00::7]:5025, and not '%.80s'",
				     target);
	text = uf_sprintf(&cli->arena, OBJECTS, name, uf_cluster_choose(cli)->namespace,
			  parsed.port, parsed.address, parsed.family == AF_INET ? "IPv4" : "IPv6",
			  account->host);

	cJSON *json = cJSON_Parse(text);

	if (cli->format != UF_JSON)
		cli->format = UF_YAML;
	return json ? uf_document_print_object(cli, json) : uf_cli_no_memory(cli);
}
