/* Devices that run other firmware than most of their kind. */
#include "common/check/inspection.h"
#include "common/inventory/details.h"

struct devices UF_LIST(const struct uf_device_details *);

/* An image is built for one PSID, so versions mean nothing across them. */
static int compare_kinds(const struct uf_device_details *a, const struct uf_device_details *b)
{
	return UF_ORDER(a->kind, b->kind) ?: uf_text_compare(a->model, b->model) ?: uf_text_compare(a->psid, b->psid);
}

/* The newest version comes first, and so wins a tie. */
static int compare_devices(const void *left, const void *right)
{
	const struct uf_device_details *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_kinds(a, b) ?: uf_text_compare_natural(b->firmware, a->firmware);
}

static void report(struct uf_inspection *inspection, const struct uf_map *cables,
		   const struct uf_device_details *device, const char *title, const char *message)
{
	const struct uf_cable *cable = NULL;
	struct uf_end own = { uf_or(device->name, device->id), device->id, device->adapter };

	if (device->kind != UF_PEER_SWITCH)
		cable = uf_map_get(cables, device->id);
	UF_EACH (port, device->ports)
		if (!cable && device->kind == UF_PEER_HOST)
			cable = uf_map_get(
				cables,
				uf_place_text(inspection->arena,
					      (struct uf_end){ device->name, NULL, port->name }));

	struct uf_flaw flaw = { .subject = uf_place_text(inspection->arena, own),
				.at = own,
				.title = title,
				.message = message };

	if (cable) {
		flaw.at = uf_end_of(&cable->a);
		flaw.peer = own;
		flaw.message = uf_sprintf(inspection->arena, "%s It is on %s.", message,
					  uf_place_text(inspection->arena, flaw.at));
	}
	uf_flaw_add(inspection, flaw);
}

/* By an adapter's GUID, and on Ethernet by HOST/NIC. */
static void index_cables(struct uf_inspection *inspection, struct uf_map *cables)
{
	UF_EACH (box, inspection->boxes)
		UF_EACH (cable, box->adapters) {
			const char *key = inspection->ethernet
						  ? uf_cable_place(inspection->arena, &(*cable)->b)
						  : (*cable)->b.id;

			uf_map_set(inspection->arena, cables, key, *cable);
		}
}

static void check_kind(struct uf_inspection *inspection, struct devices kind, struct uf_map *cables)
{
	const struct uf_device_details *sample = kind.items[0];
	const char *usual = NULL;
	size_t most = 0;

	for (size_t i = 0, run = 0; i < kind.n; i++) {
		run = i && uf_same(kind.items[i]->firmware, kind.items[i - 1]->firmware) ? run + 1
											 : 1;
		if (run > most) {
			most = run;
			usual = kind.items[i]->firmware;
		}
	}
	if (most == kind.n)
		return;
	if (!uf_map_count(cables))
		index_cables(inspection, cables);

	const char *title = uf_sprintf(inspection->arena, "Mixed firmware on %s%s%s",
				       uf_or(sample->model, "devices"),
				       sample->psid ? " with PSID " : "", uf_or(sample->psid, ""));

	UF_EACH (device, kind)
		if (!uf_same((*device)->firmware, usual))
			report(inspection, cables, *device, title,
			       uf_sprintf(inspection->arena, "It runs %s, and %zu of %zu run %s.",
					  (*device)->firmware, most, kind.n, usual));
}

void uf_check_firmware(struct uf_inspection *inspection)
{
	const struct uf_details *details = inspection->input->details ?: &(struct uf_details){ 0 };
	struct devices known = { 0 };
	struct uf_map cables = { 0 };
	size_t unknown = 0;

	UF_EACH (device, details->devices) {
		/* An Ethernet switch has an operating system, which is not read. */
		if (!uf_same(device->fabric, inspection->fabric) ||
		    device->kind == UF_PEER_AGGREGATION ||
		    (inspection->ethernet && device->kind != UF_PEER_HOST))
			continue;
		if (device->firmware && (device->model || device->psid))
			UF_APPEND(inspection->arena, &known, device);
		else
			unknown++;
	}
	UF_SORT(known, compare_devices);
	for (size_t first = 0, end = 0; first < known.n; first = end) {
		while (end < known.n && !compare_kinds(known.items[first], known.items[end]))
			end++;
		check_kind(inspection,
			   (struct devices){ .items = known.items + first, .n = end - first },
			   &cables);
	}
	uf_map_clear(&cables, NULL);
	UF_EACH (flaw, inspection->input->given)
		if (uf_same(flaw->check, UF_CHECK_FIRMWARE))
			return; /* It says why some is not known. */
	if (!known.n)
		UF_UNCHECKED(inspection, "No device's firmware is known.");
	else if (unknown)
		UF_UNCHECKED(inspection,
			     uf_sprintf(inspection->arena,
					"%zu of %zu devices have not told their firmware.", unknown,
					unknown + known.n));
}
