/* Whether the transport that Ceph is given suits its devices. */
#include <string.h>

#include "common/ceph/visit.h"

/* Names for UCX_TLS, each between spaces. */
#define ANY_DEVICE " all ib rc rc_v rc_verbs ud ud_v ud_verbs "
#define MLX5_ONLY " rc_x rc_mlx5 ud_x ud_mlx5 dc dc_x dc_mlx5 "
#define NOT_RDMA                                                                               \
	" self tcp sm shm mm posix sysv xpmem cma knem cuda cuda_copy cuda_ipc gdr_copy rocm " \
	"rocm_copy rocm_ipc "

/* A name may start with a backslash, which turns aliases off, and end in ":aux". */
static bool is_among(struct uf_ceph_visit *v, const char *name, const char *names)
{
	name += *name == '\\';

	const char *word = UF_TEXT(v, " %.*s ", (int)strcspn(name, ":"), name);

	return word && strstr(names, word);
}

static void warn(struct uf_ceph_visit *v, struct uf_ceph_value value, const char *message,
		 const char *right)
{
	UF_CEPH_WARN(v, .check = "ceph-transport", .subject = value.key, .message = message,
		     .evidence = uf_ceph_cite(v, value),
		     .remedy = UF_TEXT(v, "Set %s = %s", value.key, right));
}

static void check_mlx5(struct uf_ceph_visit *v, struct uf_ceph_value tls,
		       const struct uf_rdma_port *port)
{
	if (!port->driver)
		UF_CEPH_CANNOT_TELL(v, .check = "ceph-transport", .subject = tls.key,
				    .message =
					    UF_TEXT(v,
						    "%s needs an mlx5 NIC, and the driver of %s is "
						    "not known",
						    tls.key, port->device),
				    .evidence = uf_ceph_cite(v, tls), .remedy = "ucx_info -d");
	else if (!strstr(port->driver, "mlx5"))
		warn(v, tls,
		     UF_TEXT(v, "%s needs an mlx5 NIC, but the driver of %s is %s", tls.key,
			     port->device, port->driver),
		     "rc_verbs");
}

void uf_ceph_check_ucx_transport(struct uf_ceph_visit *v, struct uf_ceph_ports ports)
{
	struct uf_ceph_value tls = uf_ceph_ask(v, "ms_async_ucx_tls");
	bool any_device = false, mlx5 = false;

	if (!uf_or(tls.text, NULL))
		return;

	bool all_but = *tls.text == '^';
	struct uf_strings names = uf_strings_split(&v->arena, tls.text + all_but, ",");

	UF_EACH (name, names) {
		any_device |= is_among(v, *name, ANY_DEVICE);
		mlx5 |= is_among(v, *name, MLX5_ONLY);
		if (!is_among(v, *name, ANY_DEVICE MLX5_ONLY NOT_RDMA))
			warn(v, tls,
			     UF_TEXT(v,
				     "%s names %.64s, which is no transport of UCX's for these "
				     "NICs",
				     tls.key, *name),
			     "rc_verbs");
	}
	if (all_but ? uf_strings_have(names, "ib") : !any_device && !mlx5)
		warn(v, tls, "ms_async_ucx_tls leaves UCX no RDMA transport", "rc_verbs");
	else if (!all_but && !any_device)
		UF_EACH (port, ports)
			check_mlx5(v, tls, *port);
}

void uf_ceph_check_rdma_transport(struct uf_ceph_visit *v, const struct uf_rdma_port *port)
{
	struct uf_ceph_value type = uf_ceph_ask(v, "ms_async_rdma_type");
	struct uf_ceph_value cm = uf_ceph_ask(v, "ms_async_rdma_cm");
	struct uf_ceph_value version = uf_ceph_ask(v, "ms_async_rdma_roce_ver");
	bool iwarp = uf_same(type.text, "iwarp"), roce = false;

	UF_EACH (gid, port->gids)
		roce |= port->ethernet && uf_same(gid->type, UF_ROCE_V2);
	if (type.text && !iwarp && !uf_same(type.text, "ib"))
		warn(v, type, "ms_async_rdma_type is neither ib nor iwarp", "ib");
	else if (iwarp && (roce || !port->ethernet))
		warn(v, type,
		     UF_TEXT(v, "ms_async_rdma_type is iwarp, but %s speaks %s", port->device,
			     roce ? "RoCE" : "InfiniBand"),
		     "ib");
	else if (iwarp && cm.text && !uf_ceph_is_true(cm.text))
		warn(v, cm, "iWARP connects only through the RDMA connection manager", "true");
	/* Its only use is in the search for ms_async_rdma_local_gid. */
	if (roce && version.text && !uf_same(version.text, "1") &&
	    uf_or(uf_ceph_ask(v, "ms_async_rdma_local_gid").text, NULL))
		warn(v, version,
		     "A Ceph built on the vendor's verbs takes ms_async_rdma_roce_ver for a GID "
		     "type, and only 1 stands for RoCE v2",
		     "1");
}
