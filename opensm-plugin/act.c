/* Carries out the plugin's orders, which change devices. It is a process of its own for the same
 * reason as the probe, and apart from that one so that the probe sends nothing but Gets. */
#include <err.h>
#include <fcntl.h>
#include <infiniband/mad.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/actions/procedure.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/client/child.h"
#include "k8s-sync/clock.h"
#include "opensm-plugin/reader.h"

#define LONGEST_BURN_MS UF_HOUR
#define LONGEST_COMMAND_MS (2 * UF_MINUTE)
#define CLEANUP_MS (10 * UF_SECOND)

enum { TRIES = 3, TIMEOUT_MS = 200, PAUSE_MS = 250, POLL_MS = 20, OUTPUT_LIMIT = 1 << 20 };
enum { IMAGE_LIMIT = 256 << 20 };
/* For a library that hangs. Every step has a shorter limit of its own. */
enum { LONGEST_NAMING_S = 30, LONGEST_ORDER_S = 2 * 3600 };

struct bench {
	char adapter[UMAD_CA_NAME_LEN];
	int number;
	struct ibmad_port *port;
	struct uf_order order;
	int image; /* The copy, or -1. */
};

static volatile sig_atomic_t dismissed;

static void dismiss(int number UF_UNUSED)
{
	dismissed = true;
}

/* Returns false if the plugin has dismissed us, or is gone and so has closed our output. */
static bool rest(int ms)
{
	if (poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, ms) > 0)
		dismissed = true;
	return !dismissed;
}

static int64_t take_pause(void *context UF_UNUSED)
{
	return rest(PAUSE_MS) ? uf_monotonic_ms() : UF_NEVER;
}

static bool get(void *context, enum uf_attribute attribute, uint8_t data[UF_ATTRIBUTE_SIZE])
{
	const struct bench *bench = context;

	return smp_query_via(data, &(ib_portid_t){ .lid = bench->order.lid }, attribute, 0,
			     TIMEOUT_MS, bench->port);
}

static bool set(void *context, enum uf_attribute attribute, uint8_t data[UF_ATTRIBUTE_SIZE])
{
	const struct bench *bench = context;

	return smp_set_via(data, &(ib_portid_t){ .lid = bench->order.lid }, attribute, 0,
			   TIMEOUT_MS, bench->port);
}

/* A link is followed only within the folder. Returns a descriptor. */
static int open_image(const char *path, struct uf_error *err)
{
	char folder[PATH_MAX], real_folder[PATH_MAX], real[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s", (int)(strrchr(path, '/') - path), path);
	if (!realpath(folder, real_folder) || !realpath(path, real))
		return uf_fail(err, -EIO, "%s: %m", path);
	if (!uf_after(uf_after(real, real_folder), "/"))
		return uf_fail(err, -EPERM, "%s leads out of its folder", path);

	int fd = open(real, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);

	return fd < 0 ? uf_fail(err, -EIO, "%s: %m", path) : fd;
}

/* mstflint opens an image again and again, and must burn the bytes that were checked. */
static int copy_image(void *context, struct uf_error *err)
{
	struct bench *bench = context;
	const char *path = bench->order.image;
	int fd = open_image(path, err), rc = 0;
	struct stat file;

	if (fd < 0)
		return fd;
	if (fstat(fd, &file) < 0 || !S_ISREG(file.st_mode) || file.st_size > IMAGE_LIMIT)
		rc = uf_fail(err, -EINVAL, "%s is not a plain file of at most %d MiB", path,
			     IMAGE_LIMIT >> 20);
	else if ((bench->image = memfd_create("image", MFD_CLOEXEC)) < 0 ||
		 sendfile(bench->image, fd, NULL, file.st_size) != file.st_size)
		rc = uf_fail(err, -EIO, "%s could not be copied to memory", path);
	close(fd);
	return rc;
}

/* Given SIGTERM, mstflint unlocks the flash before it ends. */
static int see_out(struct uf_child *child, int64_t limit_ms, struct uf_error *err)
{
	int64_t deadline_ms = uf_monotonic_ms() + limit_ms;
	int rc;

	do
		rc = uf_child_check(child, OUTPUT_LIMIT, err);
	while (rc == -EAGAIN && rest(POLL_MS) && uf_monotonic_ms() < deadline_ms);
	if (child->ended)
		return rc;
	kill(child->pid, SIGTERM);
	deadline_ms = uf_monotonic_ms() + CLEANUP_MS;
	while (!child->ended && uf_monotonic_ms() < deadline_ms) {
		poll(NULL, 0, POLL_MS);
		uf_child_check(child, OUTPUT_LIMIT, &(struct uf_error){ 0 });
	}
	if (dismissed)
		return -ECANCELED;
	return rc == -EAGAIN ? uf_fail(err, -ETIMEDOUT, "it ran for %d minutes, and was stopped",
				       (int)(limit_ms / UF_MINUTE))
			     : rc;
}

static int flint(void *context, enum uf_flint_command command, struct uf_flint_output *output,
		 struct uf_error *err)
{
	struct bench *bench = context;
	char device[64], image[] = "/proc/self/fd/0";
	char *const lines[][8] = {
		[UF_FLINT_QUERY_IMAGE] = { "mstflint", "-i", image, "query" },
		[UF_FLINT_QUERY] = { "mstflint", "-d", device, "query" },
		[UF_FLINT_BURN] = { "mstflint", "-d", device, "-i", image, "-y", "burn" },
		[UF_FLINT_RESET] = { "mstflint", "-d", device, "swreset" },
	};
	struct uf_child child;

	*output = (struct uf_flint_output){ 0 };
	snprintf(device, sizeof(device), "lid-0x%04x,%s,%d", bench->order.lid, bench->adapter,
		 bench->number);

	int rc = rest(0) ? uf_child_start_fed(&child, lines[command], environ, bench->image, err)
			 : -ECANCELED;

	if (rc == -ENOENT)
		return uf_fail(err, rc, "it is not in OpenSM's PATH; install the package mstflint");
	if (rc < 0)
		return rc;
	rc = see_out(&child, command == UF_FLINT_BURN ? LONGEST_BURN_MS : LONGEST_COMMAND_MS, err);
	*output = uf_flint_read(child.out.got.bytes);
	uf_child_stop(&child);
	return rc;
}

static void tell(void *context UF_UNUSED, const struct uf_receipt *receipt)
{
	if (write(STDOUT_FILENO, receipt, sizeof(*receipt)) != sizeof(*receipt))
		dismissed = true;
}

int main(int argc, char *argv[])
{
	struct bench bench = { .image = -1 };
	const struct uf_hands hands = { get, set, flint, take_pause, tell, copy_image, &bench };
	int class = IB_SMI_CLASS;
	uint64_t guid;

	if (argc != 3 || !uf_guid_parse(argv[1], &guid))
		errx(2, "only the OpenSM plugin runs this, with the GUID of OpenSM's port");
	if (strtoul(argv[2], NULL, 10) != sizeof(bench.order))
		errx(2, "it is of another version than the plugin; restart OpenSM");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, dismiss);
	bench.number = uf_reader_find_port(guid, bench.adapter);
	if (bench.number >= 0)
		bench.port = mad_rpc_open_port(bench.adapter, bench.number, &class, 1);
	if (!bench.port)
		errx(1, "cannot open port %s", argv[1]);
	/* The library has a word to say about every timeout. */
	if (!freopen("/dev/null", "w", stderr))
		return 1;
	mad_rpc_set_retries(bench.port, TRIES);
	while (rest(0) && fread(&bench.order, sizeof(bench.order), 1, stdin)) {
		alarm(bench.order.kind == UF_ORDER_NAME ? LONGEST_NAMING_S : LONGEST_ORDER_S);
		smp_mkey_set(bench.port, bench.order.m_key);
		uf_order_carry_out(&bench.order, &hands);
	}
	mad_rpc_close_port(bench.port);
	return 0;
}
