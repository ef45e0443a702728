/* Preloaded into the product, to stand in for firmware where ibsim has none. It also keeps vendor
 * MADs from ibsim, which would hand one to a subnet manager, whose umad2sim then crashes.
 *
 * What a node does is set by files in $UNIFABRIC_FIRMWARE, each of which is named FEATURE-LID:
 *
 *	modules	It answers NVIDIA's access registers, and the file is its modules' memory.
 *		Module M is M degrees warmer than that says, and its serial number ends in M.
 *		Local port L has module L - 1, and on a switch is the InfiniBand port 65 - L.
 *	info	The file is its GeneralInfo, which has the firmware's version and PSID.
 *	silent	It answers no vendor MAD.
 *	narrow	It has no PortCountersExtended.
 *	wide	Its PortCountersExtended has the error counters too. The file is those 104 bytes.
 *	set	It takes a Set of NodeDescription, which is passed on to this socket.
 *	unmanaged  Its SwitchInfo has no enhanced port 0.
 *	flows	Its counters grow by themselves. The file has a struct flow for each port, from 0.
 *
 * Every vendor MAD, and every Set of counters or of a description, adds a line to the file "log".
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { MAD_SIZE = 256, VENDOR_CLASS = 0x0a, GENERAL_INFO = 0x17, WIDE_COUNTERS = 0x1d };
enum { PLIB = 0x500a, PMLP = 0x5002, MCIA = 0x9014, PORTS = 64, TEMPERATURE_AT = 22 };
enum { SERIAL_AT = 196, SERIAL_SIZE = 16, VENDOR_DATA_AT = 24 };
enum { NODE_DESCRIPTION = 0x10, SWITCH_INFO = 0x12, SMP_DATA_AT = 64, DESCRIPTION_SIZE = 64 };
enum { NARROW_COUNTERS = 0x12, PORT_AT = 1, WIDE_DATA_AT = 8, WAITS_AT = 40 };

/* Words sent and received, packets sent and received, and ticks of PortXmitWait. */
enum { WAITS = 4, FLOW_COUNTERS };
struct flow {
	double since, totals[FLOW_COUNTERS], rates[FLOW_COUNTERS];
};

/* Such a request never reaches ibsim. Its sender has one under way at a time. */
static unsigned char answer[MAD_SIZE];
static int answer_agent = -1, answer_status;

static FILE *open_file(const char *name, const char *mode)
{
	char path[4096];
	const char *folder = getenv("UNIFABRIC_FIRMWARE");

	if (!folder)
		return NULL;
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return fopen(path, mode);
}

static bool has(const char *feature, int lid, void *contents, size_t size)
{
	char name[32];

	snprintf(name, sizeof(name), "%s-%d", feature, lid);

	FILE *file = open_file(name, "re");
	bool whole = file && (!size || fread(contents, size, 1, file));

	if (file)
		fclose(file);
	return whole;
}

static void note(int lid, const struct umad_hdr *mad)
{
	FILE *log = open_file("log", "ae");

	if (!log)
		return;
	fprintf(log, "%d %d %d\n", lid, mad->mgmt_class, mad->method);
	fclose(log);
}

static bool serve_register(uint32_t id, unsigned char *contents, unsigned char *memory)
{
	int index = contents[1];

	if (index > PORTS)
		return false;
	if (id == PLIB)
		contents[3] = PORTS + 1 - index;
	for (int lane = 0; id == PMLP && lane < 4; lane++) {
		contents[3] = 4;
		contents[4 + 4 * lane + 1] = lane;
		contents[4 + 4 * lane + 3] = index - 1;
	}
	memory[TEMPERATURE_AT] += index;

	char *serial = (char *)memory + SERIAL_AT;

	snprintf(serial + strnlen(serial, SERIAL_SIZE - 3), 3, "%02d", index);
	if (id == MCIA)
		memcpy(contents + 16, memory + contents[7], contents[11]);
	return id == PLIB || id == PMLP || id == MCIA;
}

static void serve_vendor(int lid)
{
	struct umad_hdr *mad = (struct umad_hdr *)answer;
	unsigned char memory[512] = { 0 };
	bool served = mad->method == UMAD_METHOD_GET && has("modules", lid, memory, 256);

	if (be16toh(mad->attr_id) == GENERAL_INFO) {
		bool told = has("info", lid, answer + VENDOR_DATA_AT, MAD_SIZE - VENDOR_DATA_AT);

		answer[161] = served ? 0x10 : 0;
		served |= told;
	} else {
		served &= serve_register(be32toh(mad->attr_mod), answer + 36, memory);
	}
	answer_status = has("silent", lid, NULL, 0) ? ETIMEDOUT : 0;
	mad->method = UMAD_METHOD_GET_RESP;
	mad->status = htobe16(served ? 0 : UMAD_STATUS_ATTR_NOT_SUPPORTED);
}

static int lid_of(void *umad)
{
	return be16toh(umad_get_mad_addr(umad)->lid);
}

/* Returns false to leave it to ibsim, which refuses. The other end hangs up when it is done. */
static bool set_description(int lid, const struct umad_hdr *mad)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char end;

	note(lid, mad);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/set-%d",
		 getenv("UNIFABRIC_FIRMWARE") ?: "", lid);

	bool taken = !connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
		     send(fd, (const char *)mad + SMP_DATA_AT, DESCRIPTION_SIZE, 0) > 0 &&
		     !recv(fd, &end, 1, 0);

	close(fd);
	return taken;
}

static bool is_smp(const struct umad_hdr *mad, int method, int attribute)
{
	return mad->mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED && mad->method == method &&
	       be16toh(mad->attr_id) == attribute;
}

static bool read_flow(int lid, int port, uint64_t counts[FLOW_COUNTERS])
{
	struct flow flows[UINT8_MAX + 1], *flow = &flows[port];
	struct timespec now;

	if (!has("flows", lid, flows, (port + 1) * sizeof(*flow)))
		return false;
	clock_gettime(CLOCK_MONOTONIC, &now);

	double seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9 - flow->since;

	for (int i = 0; i < FLOW_COUNTERS; i++)
		counts[i] = (uint64_t)(flow->totals[i] + flow->rates[i] * seconds);
	return true;
}

/* PortXmitWait fills up within seconds. A file has the count at which it was last cleared. */
static uint64_t waits_since_clear(int lid, int port, uint64_t waits, bool clear)
{
	char name[32];
	uint64_t cleared = waits;

	snprintf(name, sizeof(name), "cleared-%d-%d", lid, port);

	FILE *file = open_file(name, clear ? "we" : "re");

	if (!file)
		return waits;
	if (!(clear ? fwrite(&cleared, sizeof(cleared), 1, file)
		    : fread(&cleared, sizeof(cleared), 1, file)))
		cleared = 0;
	fclose(file);
	return waits > cleared ? waits - cleared : 0;
}

static void clear_flow(int lid, const unsigned char *data)
{
	uint64_t counts[FLOW_COUNTERS];

	if (read_flow(lid, data[PORT_AT], counts))
		waits_since_clear(lid, data[PORT_AT], counts[WAITS], true);
}

/* Adds to a big-endian counter, which stops when it is full. */
static void add(unsigned char *counter, size_t size, uint64_t amount)
{
	for (size_t i = size; i-- > 0; amount >>= 8) {
		amount += counter[i];
		counter[i] = amount & 0xff;
	}
	if (amount)
		memset(counter, 0xff, size);
}

static void add_flow(int lid, int attribute, unsigned char *data)
{
	uint64_t counts[FLOW_COUNTERS];

	if (!read_flow(lid, data[PORT_AT], counts))
		return;
	if (attribute == NARROW_COUNTERS && counts[WAITS])
		add(data + WAITS_AT, 4,
		    waits_since_clear(lid, data[PORT_AT], counts[WAITS], false));
	for (size_t i = 0; attribute == WIDE_COUNTERS && i < WAITS; i++)
		add(data + WIDE_DATA_AT + 8 * i, 8, counts[i]);
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	__typeof__(umad_send) *real = dlsym(RTLD_NEXT, "umad_send");
	const struct umad_hdr *mad = umad_get_mad(umad);

	if (mad->mgmt_class == VENDOR_CLASS ||
	    (mad->mgmt_class == UMAD_CLASS_PERF_MGMT && mad->method != UMAD_METHOD_GET))
		note(lid_of(umad), mad);
	if (mad->mgmt_class == UMAD_CLASS_PERF_MGMT && mad->method == UMAD_METHOD_SET &&
	    be16toh(mad->attr_id) == NARROW_COUNTERS)
		clear_flow(lid_of(umad), (const unsigned char *)mad + SMP_DATA_AT);
	if (is_smp(mad, UMAD_METHOD_SET, NODE_DESCRIPTION) && set_description(lid_of(umad), mad)) {
		memcpy(answer, mad, MAD_SIZE);
		((struct umad_hdr *)answer)->method = UMAD_METHOD_GET_RESP;
		answer_agent = agentid;
		return 0;
	}
	if (mad->mgmt_class != VENDOR_CLASS)
		return real(portid, agentid, umad, length, timeout_ms, retries);
	memcpy(answer, mad, MAD_SIZE);
	serve_vendor(lid_of(umad));
	answer_agent = agentid;
	return 0;
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	__typeof__(umad_recv) *real = dlsym(RTLD_NEXT, "umad_recv");
	struct umad_hdr *mad = umad_get_mad(umad);
	unsigned char *data = (unsigned char *)mad + 64, errors[104];
	int agent = answer_agent;

	if (agent >= 0) {
		answer_agent = -1;
		memset(umad, 0, umad_size());
		((ib_user_mad_t *)umad)->status = answer_status;
		memcpy(mad, answer, MAD_SIZE);
		return agent;
	}
	agent = real(portid, umad, length, timeout_ms);
	if (agent >= 0 && is_smp(mad, UMAD_METHOD_GET_RESP, SWITCH_INFO) &&
	    has("unmanaged", lid_of(umad), NULL, 0))
		data[16] &= ~0x08;
	if (agent < 0 || mad->mgmt_class != UMAD_CLASS_PERF_MGMT)
		return agent;

	bool is_info = be16toh(mad->attr_id) == UMAD_ATTR_CLASS_PORT_INFO;
	bool wide = has("wide", lid_of(umad), errors, sizeof(errors));

	if (is_info && has("narrow", lid_of(umad), NULL, 0))
		data[2] &= ~0x06;
	if (is_info && wide)
		data[7] |= 0x40;
	if (wide && be16toh(mad->attr_id) == WIDE_COUNTERS)
		memcpy(data + 72, errors, sizeof(errors));
	add_flow(lid_of(umad), be16toh(mad->attr_id), data);
	return agent;
}
