#include "opensm-plugin/reader.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/mad.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/infiniband/counters.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/subnet/pass.h"

enum {
	TRIES = 2,
	COUNTER_TIMEOUT_MS = 100,
	MODULE_TIMEOUT_MS = 500, /* The firmware waits for a slow bus. */
	MODULE_PAUSE_US = 5000,
};

/* In the two capability masks of the performance class. */
enum { HAS_WIDE_DATA = 1 << 9 | 1 << 10, HAS_WAITS = 1 << 12, HAS_WIDE_ERRORS = 1 << 1 };

static const struct field {
	enum uf_counter counter;
	enum MAD_FIELDS narrow, wide;
} fields[] = {
	{ UF_TX_BYTES, IB_PC_XMT_BYTES_F, IB_PC_EXT_XMT_BYTES_F },
	{ UF_RX_BYTES, IB_PC_RCV_BYTES_F, IB_PC_EXT_RCV_BYTES_F },
	{ UF_TX_PACKETS, IB_PC_XMT_PKTS_F, IB_PC_EXT_XMT_PKTS_F },
	{ UF_RX_PACKETS, IB_PC_RCV_PKTS_F, IB_PC_EXT_RCV_PKTS_F },
	{ UF_TX_WAIT_TICKS, IB_PC_XMT_WAIT_F, IB_PC_EXT_XMT_WAIT_F },
	{ UF_LINK_DOWNS, IB_PC_LINK_DOWNED_F, IB_PC_EXT_LINK_DOWNED_F },
	{ UF_LINK_RECOVERIES, IB_PC_LINK_RECOVERS_F, IB_PC_EXT_LINK_RECOVERS_F },
	{ UF_SYMBOL_ERRORS, IB_PC_ERR_SYM_F, IB_PC_EXT_ERR_SYM_F },
	{ UF_RX_ERRORS, IB_PC_ERR_RCV_F, IB_PC_EXT_ERR_RCV_F },
	{ UF_TX_DISCARDS, IB_PC_XMT_DISCARDS_F, IB_PC_EXT_XMT_DISCARDS_F },
	{ UF_RX_REMOTE_ERRORS, IB_PC_ERR_PHYSRCV_F, IB_PC_EXT_ERR_PHYSRCV_F },
	{ UF_RX_RELAY_ERRORS, IB_PC_ERR_SWITCH_REL_F, IB_PC_EXT_ERR_SWITCH_REL_F },
	{ UF_RX_CONSTRAINT_ERRORS, IB_PC_ERR_RCVCONSTR_F, IB_PC_EXT_ERR_RCVCONSTR_F },
	{ UF_TX_CONSTRAINT_ERRORS, IB_PC_ERR_XMTCONSTR_F, IB_PC_EXT_ERR_XMTCONSTR_F },
	{ UF_INTEGRITY_ERRORS, IB_PC_ERR_LOCALINTEG_F, IB_PC_EXT_ERR_LOCALINTEG_F },
	{ UF_BUFFER_OVERRUNS, IB_PC_ERR_EXCESS_OVR_F, IB_PC_EXT_ERR_EXCESS_OVR_F },
	{ UF_VL15_DROPS, IB_PC_VL15_DROPPED_F, IB_PC_EXT_VL15_DROPPED_F },
};

struct reader {
	struct ibmad_port *port;
	FILE *out;
	struct uf_ib_target target;
	ib_portid_t address; /* The target's, or where it has redirected us. */
	struct uf_node_visit visit;
};

static void put(const struct reader *reader, struct uf_pass_record *record)
{
	record->size = sizeof(*record);
	fwrite(record, sizeof(*record), 1, reader->out);
}

static int get(struct reader *reader, ib_rpc_t rpc, uint8_t *data)
{
	rpc.method = IB_MAD_METHOD_GET;
	if (mad_rpc(reader->port, &rpc, &reader->address, data, data))
		return 0;
	return rpc.rstatus ? -EOPNOTSUPP : -ETIMEDOUT;
}

/* Counters */

static int get_counters(struct reader *reader, unsigned attribute, uint8_t number,
			uint8_t data[IB_PC_DATA_SZ])
{
	memset(data, 0, IB_PC_DATA_SZ);
	mad_set_field(data, 0, IB_PC_PORT_SELECT_F, number);
	return get(reader,
		   (ib_rpc_t){ .mgtclass = IB_PERFORMANCE_CLASS,
			       .attr.id = attribute,
			       .timeout = COUNTER_TIMEOUT_MS,
			       .dataoffs = IB_PC_DATA_OFFS,
			       .datasz = IB_PC_DATA_SZ },
		   data);
}

static int read_port(struct reader *reader, uint8_t number, uint32_t mask, uint32_t mask2)
{
	struct uf_pass_record record = { .kind = UF_PASS_READING,
					 .reading.key = { reader->target.guid, number } };
	bool wide_data = mask & HAS_WIDE_DATA, all_wide = wide_data && mask2 & HAS_WIDE_ERRORS;
	uint8_t narrow[IB_PC_DATA_SZ], wide[IB_PC_DATA_SZ];
	int rc = all_wide ? 0 : get_counters(reader, IB_GSI_PORT_COUNTERS, number, narrow);

	if (rc == 0 && wide_data)
		rc = get_counters(reader, IB_GSI_PORT_COUNTERS_EXT, number, wide);
	if (rc < 0)
		return rc;
	record.reading.at_ms = uf_monotonic_ms();
	for (const struct field *field = fields; field < fields + UF_COUNT(fields); field++) {
		enum uf_counter counter = field->counter;

		if (all_wide || (wide_data && field->wide < IB_PC_EXT_LAST_F))
			uf_ib_counter_set(&record.reading, counter,
					  mad_get_field64(wide, 0, field->wide), 64);
		else if (counter != UF_TX_WAIT_TICKS || mask & HAS_WAITS)
			uf_ib_counter_set(&record.reading, counter,
					  mad_get_field(narrow, 0, field->narrow),
					  uf_ib_counter_bits(counter));
	}
	put(reader, &record);
	return 0;
}

/* Gives up at the first silence, so that a switch that is gone costs one timeout. */
static int read_counters(struct reader *reader)
{
	uint8_t info[IB_PC_DATA_SZ];
	int rc = get_counters(reader, CLASS_PORT_INFO, 0, info);

	/* Narrow counters between two passes of wide ones would count all traffic again. */
	if (rc < 0)
		return rc;

	uint32_t mask = mad_get_field(info, 0, IB_CPI_CAPMASK_F);
	uint32_t mask2 = mad_get_field(info, 0, IB_CPI_CAPMASK2_F);

	for (unsigned number = 1; rc != -ETIMEDOUT && number < UF_IB_PORT_NUMBERS; number++)
		if (isset(reader->target.ports, number))
			rc = read_port(reader, number, mask, mask2);
	return rc;
}

/* Modules */

static int get_vendor(void *reader, uint16_t attribute, uint32_t modifier,
		      uint8_t data[UF_VENDOR_DATA_SIZE])
{
	usleep(MODULE_PAUSE_US);
	return get(reader,
		   (ib_rpc_t){ .mgtclass = UF_VENDOR_CLASS,
			       .attr = { attribute, modifier },
			       .timeout = MODULE_TIMEOUT_MS,
			       .dataoffs = IB_VENDOR_RANGE1_DATA_OFFS,
			       .datasz = UF_VENDOR_DATA_SIZE },
		   data);
}

static void put_module(void *reader, const struct uf_module_reading *module)
{
	put(reader, &(struct uf_pass_record){ .kind = UF_PASS_MODULE, .module = *module });
}

static void note_firmware(void *context, const struct uf_running_firmware *firmware)
{
	struct reader *reader = context;

	reader->visit.firmware = *firmware;
}

static void put_identity(void *context, uint8_t port, const struct uf_module_identity *identity)
{
	struct reader *reader = context;

	clrbit(reader->visit.blank, port);
	put(reader,
	    &(struct uf_pass_record){ .kind = UF_PASS_IDENTITY,
				      .plug = { { reader->target.guid, port }, *identity } });
}

static int read_modules(struct reader *reader)
{
	const struct uf_register_link link = { get_vendor, put_module, reader, note_firmware,
					       put_identity };

	memcpy(reader->visit.blank, reader->target.ports, sizeof(reader->visit.blank));
	return uf_registers_read_modules(&reader->target, &link);
}

/* The process */

int uf_reader_find_port(uint64_t guid, char adapter[UMAD_CA_NAME_LEN])
{
	char names[UMAD_MAX_DEVICES][UMAD_CA_NAME_LEN];
	int n = umad_init() < 0 ? 0 : umad_get_cas_names(names, UMAD_MAX_DEVICES);

	for (int i = 0; i < n; i++) {
		__be64 guids[UMAD_CA_MAX_PORTS + 1];
		int n_ports = umad_get_ca_portguids(names[i], guids, UF_COUNT(guids));

		memcpy(adapter, names[i], UMAD_CA_NAME_LEN);
		for (int number = 0; number < n_ports; number++)
			if (be64toh(guids[number]) == guid)
				return number;
	}
	return -ENODEV;
}

static struct ibmad_port *open_port(char *adapter, int number, int class)
{
	char found[UMAD_CA_NAME_LEN];
	uint64_t guid;

	if (uf_after(adapter, "0x") && uf_guid_parse(adapter, &guid)) {
		number = uf_reader_find_port(guid, found);
		adapter = found;
	}
	return number < 0 ? NULL : mad_rpc_open_port(*adapter ? adapter : NULL, number, &class, 1);
}

/* The library has a word to say about every timeout. Returns where 'fd' led before. */
static int silence(int fd)
{
	int before = dup(fd), nowhere = open("/dev/null", O_WRONLY);

	dup2(nowhere, fd);
	close(nowhere);
	return before;
}

bool uf_reader_is_called(int argc, char **argv)
{
	return argc == 4 && uf_after(argv[1], UF_PASS_PREFIX);
}

int uf_reader_main(char **argv)
{
	bool modules = uf_same(argv[1], UF_PASS_MODULES);
	struct reader reader = { .out = fdopen(silence(STDOUT_FILENO), "w") };
	int errors = silence(STDERR_FILENO);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "unifabric-read");
	reader.port =
		open_port(argv[2], atoi(argv[3]), modules ? UF_VENDOR_CLASS : IB_PERFORMANCE_CLASS);
	if (!reader.out || !reader.port) {
		dprintf(errors, "cannot open the InfiniBand port\n");
		return EXIT_FAILURE;
	}
	mad_rpc_set_retries(reader.port, TRIES);
	while (!fflush(reader.out) && fread(&reader.target, sizeof(reader.target), 1, stdin)) {
		reader.visit = (struct uf_node_visit){ .guid = reader.target.guid };
		reader.address = (ib_portid_t){ .lid = reader.target.lid,
						.qp = 1,
						.qkey = IB_DEFAULT_QP1_QKEY };
		reader.visit.rc = modules ? read_modules(&reader) : read_counters(&reader);
		put(&reader,
		    &(struct uf_pass_record){ .kind = UF_PASS_OUTCOME, .outcome = reader.visit });
	}
	mad_rpc_close_port(reader.port);
	return ferror(reader.out) ? EXIT_FAILURE : EXIT_SUCCESS;
}
