/* The probe: reads the state of a switch's ports when the plugin asks, and otherwise sleeps. It is
 * a process of its own because MADs sent from inside OpenSM can hang it. It sends nothing but Gets.
 * A second one, which is started for each pass, reads cables' modules. */
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/base/text.h"
#include "opensm-plugin/question.h"
#include "opensm-plugin/reader.h"

enum {
	/* Management packets have no flow control. This is OpenSM's own default. */
	MOST_IN_FLIGHT = 4,
	TIMEOUT_MS = 50,
	RETRIES = 1,
	/* The kernel reports a timeout like a reply, so this is only a backstop. */
	LONGEST_WAIT_MS = 1000,
};

enum { PERMISSIVE_LID = 0xffff, NODE_GUID_AT = 12, PORT_STATE_AT = 32, PORT_STATE_DOWN = 1 };

struct probe {
	int port, directed_agent, routed_agent;
	uint32_t round; /* Tells the replies to this question from late ones. */
	void *umad;
};

static int open_probe(struct probe *probe, uint64_t guid)
{
	char adapter[UMAD_CA_NAME_LEN];
	int number = uf_reader_find_port(guid, adapter);

	probe->port = number < 0 ? number : umad_open_port(adapter, number);
	if (probe->port < 0)
		return probe->port;
	probe->directed_agent =
		umad_register(probe->port, UMAD_CLASS_SUBN_DIRECTED_ROUTE, 1, 0, NULL);
	probe->routed_agent = umad_register(probe->port, UMAD_CLASS_SUBN_LID_ROUTED, 1, 0, NULL);
	probe->umad = umad_alloc(1, umad_size() + sizeof(struct umad_smp));
	return probe->umad ? MIN(0, MIN(probe->directed_agent, probe->routed_agent)) : -ENOMEM;
}

/* The kernel keeps only the lower half of a transaction ID. */
static uint32_t transaction(const struct probe *probe, uint8_t port)
{
	return probe->round << 8 | port;
}

static bool send_get(const struct probe *probe, const struct uf_question *question,
		     uint16_t attribute, uint8_t port)
{
	memset(probe->umad, 0, umad_size());

	struct umad_smp *smp = umad_get_mad(probe->umad);

	*smp = (struct umad_smp){
		.base_version = UMAD_BASE_VERSION,
		.mgmt_class = UMAD_CLASS_SUBN_LID_ROUTED,
		.class_version = 1,
		.method = UMAD_METHOD_GET,
		.tid = htobe64(transaction(probe, port)),
		.attr_id = htobe16(attribute),
		.attr_mod = htobe32(port),
		.mkey = htobe64(question->m_key),
	};
	if (!question->lid) {
		smp->mgmt_class = UMAD_CLASS_SUBN_DIRECTED_ROUTE;
		smp->hop_cnt = question->hops;
		smp->dr_slid = smp->dr_dlid = htobe16(PERMISSIVE_LID);
		memcpy(smp->initial_path, question->route, sizeof(smp->initial_path));
	}
	umad_set_addr(probe->umad, question->lid ?: PERMISSIVE_LID, 0, 0, 0);
	return !umad_send(probe->port, question->lid ? probe->routed_agent : probe->directed_agent,
			  probe->umad, sizeof(*smp), TIMEOUT_MS, RETRIES);
}

/* Lends the next reply of this round, or returns NULL if a query failed. */
static const struct umad_smp *receive(const struct probe *probe)
{
	const struct umad_smp *smp = umad_get_mad(probe->umad);

	do {
		int length = sizeof(*smp);

		if (umad_recv(probe->port, probe->umad, &length, LONGEST_WAIT_MS) < 0)
			return NULL;
	} while ((uint32_t)be64toh(smp->tid) >> 8 != transaction(probe, 0) >> 8);
	return umad_status(probe->umad) || be16toh(smp->status) & ~UMAD_SMP_DIRECTION ? NULL : smp;
}

/* After recabling, a route can lead to another switch. */
static bool reach(const struct probe *probe, const struct uf_question *question)
{
	const struct umad_smp *reply =
		send_get(probe, question, UMAD_SM_ATTR_NODE_INFO, 0) ? receive(probe) : NULL;
	__be64 guid = htobe64(question->guid);

	return reply && !memcmp(reply->data + NODE_GUID_AT, &guid, sizeof(guid));
}

/* Gives up at the first failure, so that a switch that is gone costs one timeout. */
static bool read_ports(const struct probe *probe, const struct uf_question *question,
		       struct uf_answer *answer)
{
	for (unsigned next = 1, in_flight = 0;; in_flight--) {
		for (; next < UF_PORT_NUMBERS && in_flight < MOST_IN_FLIGHT; next++) {
			if (!question->ports[next])
				continue;
			if (!send_get(probe, question, UMAD_SM_ATTR_PORT_INFO, next))
				return false;
			in_flight++;
		}
		if (!in_flight)
			return true;

		const struct umad_smp *reply = receive(probe);

		if (!reply)
			return false;
		answer->ports[(uint8_t)be64toh(reply->tid)] =
			(reply->data[PORT_STATE_AT] & 0xf) == PORT_STATE_DOWN ? UF_PORT_DOWN
									      : UF_PORT_LINKED;
	}
}

int main(int argc, char *argv[])
{
	struct probe probe = { 0 };
	struct uf_question question;
	uint64_t guid;

	if (uf_reader_is_called(argc, argv))
		return uf_reader_main(argv);
	if (argc != 2 || !uf_guid_parse(argv[1], &guid))
		errx(2, "only the OpenSM plugin runs this, with the GUID of OpenSM's port");

	/* If the parent has died already, our input is at its end. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	int rc = open_probe(&probe, guid);

	if (rc < 0)
		errx(1, "cannot open port %s: %s", argv[1], strerror(-rc));
	while (read(STDIN_FILENO, &question, sizeof(question)) == sizeof(question)) {
		struct uf_answer answer = { .guid = question.guid };

		probe.round++;
		answer.reached = reach(&probe, &question);
		answer.complete = answer.reached && read_ports(&probe, &question, &answer);
		if (write(STDOUT_FILENO, &answer, sizeof(answer)) != sizeof(answer))
			break;
	}
	umad_free(probe.umad);
	umad_close_port(probe.port);
	return 0;
}
