/* Hands each event to a child, since net-snmp can block and exit, and has state for a whole
 * process.
 */

#include "k8s-sync/events/snmp.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "k8s-sync/client/child-input.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/channel.h"

#ifndef UF_LIBDIR_TO_LIBEXECDIR
#define UF_LIBDIR_TO_LIBEXECDIR "../libexec/unifabric"
#endif
#ifndef UF_BINDIR_TO_LIBEXECDIR
#define UF_BINDIR_TO_LIBEXECDIR "../libexec/unifabric"
#define UF_SBINDIR_TO_LIBEXECDIR "../libexec/unifabric"
#endif

enum { OUTPUT_LIMIT = 64 << 10 };

struct sender {
	struct uf_child child;
	int input;
	uint64_t config_stamp;
};

/* It is found from where this code is, so that an installed tree can be moved. */
static int find_program(struct uf_attempt *attempt, char **path, struct uf_error *err)
{
	static const char anchor;
	struct link_map *self;
	char file[PATH_MAX] = "";
	Dl_info info;

	if (!dladdr1(&anchor, &info, (void **)&self, RTLD_DL_LINKMAP))
		return uf_fail(err, -ENOENT, "cannot tell where this program is");

	bool is_plugin = *self->l_name;
	const char *way = UF_BINDIR_TO_LIBEXECDIR;

	if (is_plugin)
		way = UF_LIBDIR_TO_LIBEXECDIR;
	if (uf_same(attempt->to->program, "unifabric-lldpd-hook"))
		way = UF_SBINDIR_TO_LIBEXECDIR;
	/* The link still has the folder once an upgrade has replaced the program. */
	if (is_plugin ? !realpath(self->l_name, file)
		      : readlink("/proc/self/exe", file, sizeof(file) - 1) < 0)
		return uf_fail(err, -ENOENT, "cannot tell where this program is: %m");
	*path = uf_sprintf(&attempt->arena, "%s/%s/trap-sender", dirname(file), way);
	return *path ? 0 : uf_no_memory(err);
}

static int start(struct uf_attempt *attempt, struct sender *sender, struct uf_error *err)
{
	char *path;

	/* With no environment, since net-snmp would take settings from it. */
	return find_program(attempt, &path, err)
		       ?: uf_child_start_with_socket(&sender->child, (char *[]){ path, NULL },
						     (char *[]){ NULL }, &sender->input, err);
}

static void stop(struct sender *sender)
{
	if (sender->child.pid)
		close(sender->input);
	uf_child_stop(&sender->child);
}

static char *packet_of(struct uf_attempt *attempt)
{
	const struct uf_destination *to = attempt->to;
	cJSON *json = cJSON_CreateObject();
	bool ok = cJSON_AddStringToObject(json, UF_TRAP_TARGET, to->target) &&
		  cJSON_AddStringToObject(json, UF_TRAP_COMMUNITY, uf_or(to->community, "")) &&
		  cJSON_AddStringToObject(json, UF_TRAP_CONFIG, uf_or(to->path, "")) &&
		  uf_json_add(json, UF_TRAP_EVENT,
			      uf_encode(&uf_event_schema, attempt->event, UF_ENCODE_PLAIN));

	attempt->arena.failed |= !ok;
	return uf_json_line(&attempt->arena, json);
}

/* A child that cannot take the packet has ended or hangs, and is found out either way. */
static int hand_over(struct uf_attempt *attempt, struct sender *sender, const char *packet,
		     struct uf_error *err)
{
	struct uf_buffer *said = &sender->child.out.got;

	if (send(sender->input, packet, strlen(packet), MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
	    errno == EMSGSIZE)
		return uf_fail(err, -EBADMSG, "it is too large");
	while (uf_attempt_wait(attempt, sender->child.out.fd, POLLIN)) {
		int rc = uf_child_check(&sender->child, OUTPUT_LIMIT, err);

		if (said->length) {
			uf_buffer_free(said);
			return 0;
		}
		if (rc != -EAGAIN)
			return rc ? uf_wrap(err, rc, "the trap sender")
				  : uf_fail(err, -EIO, "the trap sender has ended");
	}
	return uf_fail(err, -ETIMEDOUT, "the trap sender did not answer in time");
}

static int send_trap(struct uf_attempt *attempt, struct uf_error *err)
{
	struct sender *sender = *attempt->connection ?: calloc(1, sizeof(*sender));
	const char *packet = packet_of(attempt);
	uint64_t config_stamp = uf_file_stamp(attempt->to->path);

	*attempt->connection = sender;
	if (!sender || attempt->arena.failed)
		return uf_no_memory(err);
	if (config_stamp != sender->config_stamp || sender->child.ended)
		stop(sender);
	sender->config_stamp = config_stamp;

	int rc = sender->child.pid ? 0 : start(attempt, sender, err);

	rc = rc ?: hand_over(attempt, sender, packet, err);
	if (rc < 0)
		stop(sender);
	return rc;
}

static void disconnect(void *sender)
{
	stop(sender);
	free(sender);
}

const struct uf_channel uf_snmp_channel = { .name = "snmp",
					    .send = send_trap,
					    .disconnect = disconnect };
