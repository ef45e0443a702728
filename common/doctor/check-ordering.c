/* Adaptive routing sends a connection's packets over several paths, so the NIC must be able to
 * place data out of order. No answer here is a fault, since the host cannot see how switches route
 * or what its jobs set. */
#include <strings.h>

#include "common/doctor/makers.h"
#include "common/doctor/nic-visit.h"

/* UCX fails to start if it is forced either way on firmware that cannot be forced. */
#define IN_ORDER_SETTINGS                                                            \
	"Keep the switches on one path for each flow, with no packet spraying. Use " \
	"NCCL_IB_ADAPTIVE_ROUTING=0, which is the default on RoCE, and set neither " \
	"NCCL_IB_OOO_RQ nor UCX_IB_AR_ENABLE"

struct adapter {
	const char *name;
	enum uf_truth out_of_order;
	const char *evidence;
};

/* The firmware's word counts for more than the model's. */
static struct adapter describe_adapter(struct uf_nic_visit *v)
{
	static const char *const offers[] = {
		[UF_PLACES_IN_ORDER] = "the firmware offers no out-of-order placement",
		[UF_PLACES_READS_WRITES] = "the firmware places RDMA reads and writes out of order",
		[UF_PLACES_ALL] = "the firmware places all operations out of order",
	};
	const struct uf_ordering *ordering = &v->end->port->ordering;
	const struct uf_chip *model = uf_adapter_model(v->end->port);
	struct adapter adapter = { .name = model ? model->name : "NIC" };

	if (ordering->placement) {
		adapter.out_of_order =
			ordering->placement == UF_PLACES_IN_ORDER ? UF_FALSE : UF_TRUE;
		adapter.evidence = offers[ordering->placement];
	} else if (model) {
		adapter.out_of_order = model->out_of_order;
		adapter.evidence = uf_sprintf(
			v->arena, "out-of-order placement came with the ConnectX-5, and %s",
			uf_or(ordering->problem, "the firmware was not asked"));
	}
	return adapter;
}

static const char *advise_receive_queue(const struct uf_nic_visit *v)
{
	return v->end->port->ordering.placement == UF_PLACES_ALL
		       ? "NCCL_IB_OOO_RQ=1 works if the NICs of all hosts can do the same"
		       : "Do not set NCCL_IB_OOO_RQ";
}

static void judge_infiniband(struct uf_nic_visit *v, struct adapter adapter)
{
	const struct uf_ordering *ordering = &v->end->port->ordering;
	int level = ffs((int)ordering->adaptive_levels) - 1;
	const char *evidence = uf_sprintf(v->arena, "%s; the port's ooo_sl_mask is 0x%04x",
					  adapter.evidence, ordering->adaptive_levels);

	if (!ordering->levels_known)
		UF_NIC_CANNOT_TELL(
			v,
			.message = uf_sprintf(v->arena,
					      "The %s can place data out of order, but the host "
					      "cannot see whether its switches route adaptively",
					      adapter.name),
			.evidence = adapter.evidence,
			.remedy = "NVIDIA supports that on Quantum switches, where the subnet "
				  "manager turns it on. UCX_IB_AR_ENABLE=try and NCCL's default "
				  "suit both cases");
	else if (level < 0)
		UF_NIC_SAY(v, UF_INFO,
			   .message = uf_sprintf(v->arena,
						 "The %s can place data out of order, but no "
						 "service level has adaptive routing",
						 adapter.name),
			   .evidence = evidence,
			   .remedy = "NVIDIA supports it on Quantum switches, where the subnet "
				     "manager turns it on. Until then UCX_IB_AR_ENABLE=yes fails");
	else
		UF_NIC_SAY(v, UF_INFO,
			   .message = uf_sprintf(v->arena,
						 "The %s can place data out of order, and service "
						 "level %d has adaptive routing",
						 adapter.name, level),
			   .evidence = evidence,
			   .remedy = uf_sprintf(v->arena,
						"To use it: UCX_IB_AR_ENABLE=try NCCL_IB_SL=%d "
						"NCCL_IB_ADAPTIVE_ROUTING=1. %s",
						level, advise_receive_queue(v)));
}

static void judge_ethernet(struct uf_nic_visit *v, struct adapter adapter)
{
	const char *description = v->end->nic ? v->end->nic->seen.neighbor.description : NULL;
	const char *maker = uf_switch_maker(description);
	const char *evidence =
		description ? uf_sprintf(v->arena, "%s; the switch calls itself \"%.100s\"",
					 adapter.evidence, description)
			    : uf_sprintf(v->arena, "%s; LLDP gives no description of the switch",
					 adapter.evidence);

	if (!maker)
		UF_NIC_CANNOT_TELL(
			v,
			.message = uf_sprintf(v->arena,
					      "The %s can place data out of order, but "
					      "the make of its switch is not known",
					      adapter.name),
			.evidence = evidence,
			.remedy = IN_ORDER_SETTINGS
			". NVIDIA supports adaptive routing only if the switch is a Spectrum");
	else if (!uf_same(maker, UF_SPECTRUM))
		UF_NIC_SAY(v, UF_INFO,
			   .message =
				   uf_sprintf(v->arena,
					      "Adaptive routing is not supported: the %s can "
					      "place data out of order, but NVIDIA supports that "
					      "only with its own switches, and this one is %s's",
					      adapter.name, maker),
			   .evidence = evidence, .remedy = IN_ORDER_SETTINGS);
	else
		UF_NIC_SAY(v, UF_INFO,
			   .message = uf_sprintf(v->arena,
						 "The %s can place data out of order, and its "
						 "switch is a Spectrum, the make with which NVIDIA "
						 "supports adaptive routing",
						 adapter.name),
			   .evidence = evidence,
			   .remedy = uf_sprintf(v->arena,
						"The switch's manual says which models of both "
						"qualify. If it is turned on there, which the host "
						"cannot see, set NCCL_IB_ADAPTIVE_ROUTING=1 and "
						"leave UCX_IB_AR_ENABLE at auto. %s",
						advise_receive_queue(v)));
}

void uf_check_adaptive_routing(struct uf_nic_visit *v)
{
	const struct uf_rdma_port *port = v->end->port;
	struct adapter adapter = describe_adapter(v);

	if (adapter.out_of_order == UF_UNKNOWN)
		UF_NIC_CANNOT_TELL(
			v, .message = "Whether the NIC can place data out of order is not known",
			.evidence = uf_sprintf(v->arena, "its model (%s) is not a known ConnectX",
					       uf_or(port->hca_type, uf_or(port->driver, "none"))),
			.remedy = "Ask its maker before a switch spreads one flow over several "
				  "paths");
	else if (adapter.out_of_order == UF_FALSE)
		UF_NIC_SAY(v, UF_INFO,
			   .message = uf_sprintf(v->arena,
						 "Adaptive routing is not supported: the %s needs "
						 "its packets in order",
						 adapter.name),
			   .evidence = adapter.evidence, .remedy = IN_ORDER_SETTINGS);
	else if (port->ethernet)
		judge_ethernet(v, adapter);
	else
		judge_infiniband(v, adapter);
}
