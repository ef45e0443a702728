/* Sends the traps of conf/UNIFABRIC-MIB.txt, as snmp.h describes. It reads no file but the one that
 * it is given, and writes none. */

#include <net-snmp/net-snmp-config.h>

#include <err.h>
#include <net-snmp/net-snmp-includes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/event.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/snmp.h"

#define MIB_ROOT 1, 3, 6, 1, 4, 1, 32473, 5025

enum { CONFIG_LIMIT = 64 << 10, CONFIG_LINE_LIMIT = 1000, HOSTS_LIMIT = 255 };

enum notification { ANY_EVENT = 1, ALARM_RAISED, ALARM_CLEARED };

enum object {
	ID = 1,
	TIME,
	SEVERITY,
	KIND,
	MESSAGE,
	FABRIC,
	DEVICE,
	PORT,
	PEER_DEVICE,
	PEER_PORT,
	HOST_COUNT,
	HOSTS,
	CLUSTER,
	REPORTER,
	ALARM,
	RULE,
};

/* Only the message is printed, since the parent logs it under its own name. */
#define die(...) (fprintf(stderr, __VA_ARGS__), _exit(1))

static char complaint[256];

static int note_complaint(int major UF_UNUSED, int minor UF_UNUSED, void *message,
			  void *context UF_UNUSED)
{
	const struct snmp_log_message *logged = message;

	if (!*complaint && logged->priority <= LOG_WARNING)
		uf_text_clean_into(complaint, sizeof(complaint), logged->msg, SIZE_MAX);
	return 0;
}

static void remember_config(const char *path)
{
	struct uf_error error;
	char *text, *line;

	if (uf_file_read(path, CONFIG_LIMIT, &text, &error) < 0)
		die("%s", error.text);
	/* It may be half written, and would then have a trap go in the clear. */
	if (!*text)
		die("%s is empty", path);
	for (struct uf_lines lines = { .rest = text }; (line = uf_lines_next(&lines));) {
		if (lines.length > CONFIG_LINE_LIMIT)
			die("%s:%zu: longer than %d bytes", path, lines.number, CONFIG_LINE_LIMIT);
		if (*line != '#')
			netsnmp_config_remember(line);
	}
	free(text);
}

static void start_library(const char *config)
{
	/* No MIB is needed to send, and nothing can be stored below /dev/null. */
	setenv("MIBS", "", 1);
	setenv("MIBDIRS", "/dev/null", 1);
	setenv("SNMPCONFPATH", "/dev/null", 1);
	set_persistent_directory("/dev/null");
	netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_READ_CONFIGS, 1);
	netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
	snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_LOGGING, note_complaint, NULL);
	snmp_enable_calllog();
	/* A receiver must be told the engine ID beforehand, and net-snmp's own is random. */
	setup_engineID(NULL, "unifabric");
	if (config)
		remember_config(config);
	init_snmp("unifabric");
	if (config && *complaint)
		die("%s: %s", config, complaint);
}

/* A receiver discards a trap whose engine time has gone back. With no stored count of boots, and a
 * leader that moves between hosts, only the time of day never does. */
static void set_engine(netsnmp_session *session)
{
	static u_char id[SNMP_MAXBUF_SMALL];
	time_t now = time(NULL);

	session->securityEngineID = session->contextEngineID = id;
	session->securityEngineIDLen = session->contextEngineIDLen =
		snmpv3_get_engineID(id, sizeof(id));
	session->engineBoots = now / INT32_MAX + 1;
	session->engineTime = now % INT32_MAX;
	set_enginetime(id, session->securityEngineIDLen, session->engineBoots, session->engineTime,
		       TRUE);
}

static netsnmp_session *open_session(const cJSON *packet)
{
	const char *target = uf_or(uf_json_string(packet, UF_TRAP_TARGET), "");
	const char *community = uf_or(uf_json_string(packet, UF_TRAP_COMMUNITY), "");
	const char *config = uf_or(uf_json_string(packet, UF_TRAP_CONFIG), NULL);
	netsnmp_session settings;

	start_library(config);
	snmp_sess_init(&settings);

	/* A file that names a user and no version must not end in a trap in the clear. */
	bool has_user = netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_SECNAME);
	int version = netsnmp_ds_get_int(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_SNMPVERSION);
	const char *secret = netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_COMMUNITY);

	if (version == NETSNMP_DS_SNMP_VERSION_1)
		die("%s: defVersion must be 2c or 3", config);
	if (version == NETSNMP_DS_SNMP_VERSION_3 || (!version && has_user)) {
		settings.version = SNMP_VERSION_3;
		set_engine(&settings);
	} else {
		settings.version = SNMP_VERSION_2c;
		settings.community = (u_char *)uf_or(secret, community);
		settings.community_len = strlen((char *)settings.community);
	}

	netsnmp_transport *transport = netsnmp_transport_open_client("snmptrap", target);

	if (!transport)
		die("cannot resolve or reach %s", target);

	netsnmp_session *session = snmp_add(&settings, transport, NULL, NULL);

	if (!session)
		die("%s", uf_or(complaint, snmp_api_errstring(snmp_errno)));
	return session;
}

static void add(netsnmp_pdu *pdu, const oid *name, size_t length, u_char type, const void *value,
		size_t size)
{
	if (!snmp_pdu_add_variable(pdu, name, length, type, value, size))
		die("out of memory");
}

static void add_object(netsnmp_pdu *pdu, enum object object, u_char type, const void *value,
		       size_t size)
{
	const oid name[] = { MIB_ROOT, 1, object, 0 };

	add(pdu, name, UF_COUNT(name), type, value, size);
}

static void add_text(netsnmp_pdu *pdu, enum object object, const char *text)
{
	add_object(pdu, object, ASN_OCTET_STR, uf_or(text, ""), strlen(uf_or(text, "")));
}

static void add_number(netsnmp_pdu *pdu, enum object object, u_char type, long number)
{
	add_object(pdu, object, type, &number, sizeof(number));
}

/* As a DateAndTime, in UTC. */
static void add_time(netsnmp_pdu *pdu, int64_t ms)
{
	time_t seconds = ms / 1000;
	struct tm tm = { 0 };

	gmtime_r(&seconds, &tm);

	int year = tm.tm_year + 1900;
	const u_char bytes[] = { year >> 8, year & 0xff, tm.tm_mon + 1,	  tm.tm_mday, tm.tm_hour,
				 tm.tm_min, tm.tm_sec,	 ms % 1000 / 100, '+',	      0,
				 0 };

	add_object(pdu, TIME, ASN_OCTET_STR, bytes, sizeof(bytes));
}

/* Only whole names, and few enough that a trap is usually one Ethernet frame. */
static void add_hosts(netsnmp_pdu *pdu, struct uf_strings hosts)
{
	char text[HOSTS_LIMIT + 1] = "";
	size_t length = 0;

	UF_EACH (host, hosts) {
		if (length + (length > 0) + strlen(*host) > HOSTS_LIMIT)
			break;
		length += sprintf(text + length, "%s%s", length ? "," : "", *host);
	}
	add_number(pdu, HOST_COUNT, ASN_GAUGE, (long)hosts.n);
	add_text(pdu, HOSTS, text);
}

static netsnmp_pdu *trap_of(const struct uf_event *event)
{
	static const oid up_time[] = { 1, 3, 6, 1, 2, 1, 1, 3, 0 };
	static const oid trap_oid[] = { 1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0 };
	enum notification type = uf_same(event->kind, UF_EVENT_ALARM_RAISED)	? ALARM_RAISED
				 : uf_same(event->kind, UF_EVENT_ALARM_CLEARED) ? ALARM_CLEARED
										: ANY_EVENT;
	const oid name[] = { MIB_ROOT, 0, type };
	netsnmp_pdu *pdu = snmp_pdu_create(SNMP_MSG_TRAP2);
	struct timespec up;

	if (!pdu)
		die("out of memory");
	clock_gettime(CLOCK_BOOTTIME, &up);

	u_long ticks = (uint32_t)(up.tv_sec * 100 + up.tv_nsec / 10000000);

	add(pdu, up_time, UF_COUNT(up_time), ASN_TIMETICKS, &ticks, sizeof(ticks));
	add(pdu, trap_oid, UF_COUNT(trap_oid), ASN_OBJECT_ID, name, sizeof(name));
	add_text(pdu, ID, event->id);
	add_time(pdu, event->at_ms);
	add_number(pdu, SEVERITY, ASN_INTEGER, event->severity);
	add_text(pdu, KIND, event->kind);
	add_text(pdu, MESSAGE, event->message);
	add_text(pdu, FABRIC, event->fabric);
	add_text(pdu, DEVICE, uf_or(event->at.device, event->at.id));
	add_text(pdu, PORT, event->at.port);
	add_text(pdu, PEER_DEVICE, uf_or(event->peer.device, event->peer.id));
	add_text(pdu, PEER_PORT, event->peer.port);
	add_hosts(pdu, event->hosts);
	add_text(pdu, CLUSTER, event->cluster);
	add_text(pdu, REPORTER, event->reporter);
	if (type != ANY_EVENT) {
		add_text(pdu, ALARM, event->alarm);
		add_text(pdu, RULE, event->rule);
	}
	return pdu;
}

static void send_trap(netsnmp_session *session, const cJSON *json)
{
	struct uf_arena arena = { 0 };
	struct uf_event event = { 0 };

	uf_decode(&arena, &uf_event_schema, json, &event);
	if (arena.failed)
		die("out of memory");
	if (!snmp_send(session, trap_of(&event))) {
		char *why = NULL;

		snmp_error(session, NULL, NULL, &why);
		die("%s", uf_or(why, "the trap cannot be sent"));
	}
	uf_arena_free(&arena);
}

int main(int argc, char **argv UF_UNUSED)
{
	static char bytes[UF_TRAP_PACKET_LIMIT];
	netsnmp_session *session = NULL;
	ssize_t length;

	if (argc != 1 || isatty(STDIN_FILENO))
		errx(2, "only Unifabric's daemons run this");

	/* If the parent has died already, our input is at its end. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while ((length = read(STDIN_FILENO, bytes, sizeof(bytes))) > 0) {
		cJSON *packet = cJSON_ParseWithLength(bytes, length);

		if (!packet)
			die("its input is not JSON");
		session = session ?: open_session(packet);
		send_trap(session, cJSON_GetObjectItemCaseSensitive(packet, UF_TRAP_EVENT));
		cJSON_Delete(packet);
		if (write(STDOUT_FILENO, "\n", 1) != 1)
			break;
	}
	return 0;
}
