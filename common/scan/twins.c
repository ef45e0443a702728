/* Devices of a scan that have one GUID. Each but the first gets a stand-in, and keeps its cables.
 */
#include "common/scan/draft.h"

static int compare_guid(const void *key, const void *record)
{
	return UF_ORDER(*(const uint64_t *)key, ((const struct uf_scan_record *)record)->guid);
}

/* Returns the end that leads back to 'end' of the device 'guid', or NULL. */
static struct uf_scan_end *far_end(const struct uf_draft *draft, uint64_t guid,
				   const struct uf_scan_end *end)
{
	const struct uf_scan_record *record =
		UF_SEARCH(draft->records, &end->peer_node, compare_guid);
	const struct uf_scan_record *past = draft->records.items + draft->records.n;

	while (record && record > draft->records.items && record[-1].guid == end->peer_node)
		record--;
	for (; record && record < past && record->guid == end->peer_node; record++)
		for (size_t i = 0; i < record->n_ends; i++) {
			struct uf_scan_end *far = &draft->ends.items[record->first_end + i];

			if (far->number == end->peer_number && far->peer_node == guid &&
			    far->peer_number == end->number)
				return far;
		}
	return NULL;
}

static const struct uf_scan_end *first_end(const struct uf_draft *draft,
					   const struct uf_scan_record *record)
{
	return record->n_ends ? &draft->ends.items[record->first_end] : NULL;
}

/* What is merely listed twice is no twin, and stays an error. */
static bool is_twin(const struct uf_draft *draft, const struct uf_scan_record *record,
		    const struct uf_scan_record *earlier)
{
	const struct uf_scan_end *a = first_end(draft, record), *b = first_end(draft, earlier);

	return a && b && a->peer_number &&
	       (a->peer_node != b->peer_node || a->peer_number != b->peer_number);
}

void uf_draft_part_twins(struct uf_draft *draft)
{
	/* Of the records with the present GUID: the first, or the first for each port. */
	const struct uf_scan_record *firsts[UF_LAST_PORT + 1] = { 0 };
	unsigned n_twins = 0;

	UF_EACH (record, draft->records) {
		const struct uf_scan_end *end = first_end(draft, record);
		const struct uf_scan_record **first =
			&firsts[draft->record_per_port && end ? end->number : 0];

		if (!*first || (*first)->guid != record->guid)
			*first = record;
		else if (n_twins < UF_SCAN_TWIN_LIMIT && is_twin(draft, record, *first))
			record->twin = ++n_twins;
	}
	UF_EACH (record, draft->records)
		for (size_t i = 0; record->twin && i < record->n_ends; i++) {
			struct uf_scan_end *far = far_end(
				draft, record->guid, &draft->ends.items[record->first_end + i]);

			if (far)
				far->peer_twin = record->twin;
		}
	UF_EACH (end, draft->ends)
		end->peer_node = uf_twin_guid(end->peer_node, end->peer_twin);
	UF_EACH (record, draft->records)
		record->guid = uf_twin_guid(record->guid, record->twin);
}
