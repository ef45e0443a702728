/* mlx5dv_query_device() tells only of the full mode, and only since rdma-core 55, so this sends the
 * firmware's own commands, as UCX does. */
#include "contrib/cli/host/firmware.h"

#include <dlfcn.h>
#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <string.h>

#include "common/base/text.h"
#include "common/doctor/makers.h"

enum { QUERY_HCA_CAP = 0x100, CURRENT_GENERAL_CAPS = 1, QUERY_HCA_VPORT_CONTEXT = 0x762 };
enum { HEADER_SIZE = 16, CAPS_SIZE = 4096, VPORT_CONTEXT_SIZE = 512 };

/* Bit offsets after an answer's header, named as in UCX's ib_mlx5_ifc.h. */
enum {
	CAP_OOO_SL_MASK = 0x138,
	CAP_DP_ORDERING_OOO_RW_RC = 0x1ca,
	CAP_DP_ORDERING_OOO_ALL_RC = 0x334,
	VPORT_OOO_SL_MASK = 0x290,
};

#undef ibv_get_device_list

#define FUNCTIONS(X)               \
	X(ibv_close_device)        \
	X(ibv_free_device_list)    \
	X(ibv_get_device_list)     \
	X(ibv_get_device_name)     \
	X(mlx5dv_devx_general_cmd) \
	X(mlx5dv_open_device)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define POINTER(name) typeof(name) *name;
#define FIND(name) &&(verbs->name = dlsym(handle, #name))
/* NOLINTEND(bugprone-macro-parentheses) */

struct verbs {
	FUNCTIONS(POINTER)
	struct ibv_device **devices;
};

/* libmlx5 brings libibverbs along. Both stay loaded, since they keep what they allocate. Returns
 * why no device can be asked, or NULL. */
static const char *load(struct uf_arena *arena, struct verbs *verbs, const char *library)
{
	void *handle = dlopen(library, RTLD_NOW);

	if (!(handle FUNCTIONS(FIND)))
		return uf_sprintf(arena, "rdma-core is needed to ask the firmware (%s)", dlerror());
	verbs->devices = verbs->ibv_get_device_list(NULL);
	if (!verbs->devices)
		return uf_sprintf(arena, "libibverbs lists no devices (%s)", strerror(errno));
	return NULL;
}

/* Bits are counted from the top of the first byte. */
static unsigned field(const uint8_t *answer, unsigned offset, unsigned width)
{
	unsigned value = 0;

	for (unsigned bit = offset; bit < offset + width; bit++)
		value = value << 1 | (answer[HEADER_SIZE + bit / 8] >> (7 - bit % 8) & 1);
	return value;
}

/* Returns 0 or a positive errno. */
static int ask(const struct verbs *verbs, struct ibv_context *context, struct uf_rdma_port *port)
{
	const uint32_t caps_query[4] = { htobe32(QUERY_HCA_CAP << 16),
					 htobe32(CURRENT_GENERAL_CAPS) };
	const uint32_t vport_query[4] = { htobe32(QUERY_HCA_VPORT_CONTEXT << 16), 0,
					  htobe32((uint32_t)(port->number & 0xf) << 16) };
	uint8_t caps[HEADER_SIZE + CAPS_SIZE] = { 0 };
	uint8_t vport[HEADER_SIZE + VPORT_CONTEXT_SIZE] = { 0 };
	struct uf_ordering *ordering = &port->ordering;
	int error = verbs->mlx5dv_devx_general_cmd(context, caps_query, sizeof(caps_query), caps,
						   sizeof(caps));

	if (error)
		return error;
	if (field(caps, CAP_DP_ORDERING_OOO_ALL_RC, 1))
		ordering->placement = UF_PLACES_ALL;
	else if (field(caps, CAP_DP_ORDERING_OOO_RW_RC, 1))
		ordering->placement = UF_PLACES_READS_WRITES;
	else
		ordering->placement = UF_PLACES_IN_ORDER;
	/* It is the subnet manager that sets the levels. */
	if (port->ethernet || !uf_same(port->state, "ACTIVE") || !field(caps, CAP_OOO_SL_MASK, 1) ||
	    verbs->mlx5dv_devx_general_cmd(context, vport_query, sizeof(vport_query), vport,
					   sizeof(vport)))
		return 0;
	ordering->levels_known = true;
	ordering->adaptive_levels = field(vport, VPORT_OOO_SL_MASK, 16);
	return 0;
}

static int open_and_ask(const struct verbs *verbs, struct uf_rdma_port *port)
{
	struct mlx5dv_context_attr attributes = { .flags = MLX5DV_CONTEXT_FLAGS_DEVX };
	struct ibv_device **device = verbs->devices;

	while (*device && !uf_same(verbs->ibv_get_device_name(*device), port->device))
		device++;
	if (!*device)
		return ENODEV;

	struct ibv_context *context = verbs->mlx5dv_open_device(*device, &attributes);

	if (!context)
		return errno ?: EIO;

	int error = ask(verbs, context, port);

	verbs->ibv_close_device(context);
	return error;
}

void uf_firmware_ask(struct uf_machine *machine, const char *library)
{
	struct verbs verbs = { 0 };
	const char *problem = NULL;

	UF_EACH (port, machine->ports) {
		if (port->role == UF_NIC_IGNORED ||
		    !(uf_adapter_model(port) || uf_same(port->driver, "mlx5_core")))
			continue;
		if (!verbs.devices && !problem)
			problem = load(&machine->arena, &verbs, library);

		int error = verbs.devices ? open_and_ask(&verbs, port) : 0;

		port->ordering.problem =
			error ? uf_sprintf(&machine->arena, "the firmware could not be asked (%s)",
					   strerror(error))
			      : problem;
	}
	if (verbs.devices)
		verbs.ibv_free_device_list(verbs.devices);
}
