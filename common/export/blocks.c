/* Slurm's blocks. Each must have at least the first of the block sizes, and each further size joins
 * a power of two of neighbouring blocks. */
#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "common/config/values.h"
#include "common/export/slurm.h"
#include "common/model/labels.h"

#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* Slurm keeps the first size in 16 bits, and has 16 levels. */
enum { LARGEST_BASE = UINT16_MAX, MOST_JOINED = 1 << 15, LONGEST_LABEL = 63 };

struct block {
	const char *name;
	const struct uf_domain *group; /* That of its first host. */
	struct uf_host_refs hosts;
	bool spare; /* The hosts of a group that lack the NVLink domain that was asked for. */
};
struct blocks UF_LIST(struct block *);

int uf_block_sizes_parse(struct uf_arena *arena, const char *text, struct uf_block_sizes *sizes,
			 struct uf_error *err)
{
	struct uf_strings words = uf_strings_split(arena, text, ", ");
	int64_t size, base = 0, last = 0;

	UF_EACH (word, words) {
		int rc = uf_parse_number(*word, 1, base ? base * MOST_JOINED : LARGEST_BASE, &size,
					 err);

		if (rc < 0)
			return rc;
		if (last && (size <= last || size % last || !powerof2(size / last)))
			return uf_fail(err, -EINVAL,
				       "%s is not 2, 4, 8 or so on times the %" PRId64 " before it",
				       *word, last);
		UF_APPEND(arena, sizes, (size_t)size);
		base = base ?: size;
		last = size;
	}
	if (arena->failed)
		return uf_no_memory(err);
	return sizes->n ? 0 : uf_fail(err, -EINVAL, "expected numbers of hosts, as in 16,64");
}

/* A host can write its own status, so the domain need not be the label that it should be. */
static const char *nvlink_name(struct uf_arena *arena, const char *domain)
{
	if (strlen(domain) <= LONGEST_LABEL && !domain[strspn(domain, LABEL_CHARACTERS)])
		return uf_sprintf(arena, "nvlink-%s", domain);
	return uf_sprintf(arena, "nvlink.%016" PRIx64, uf_text_digest(domain));
}

static void place(struct uf_export *export, struct uf_map *by_name, struct blocks *blocks,
		  const struct uf_domain *group, const struct uf_host *host)
{
	struct uf_arena *arena = export->arena;
	const char *domain = export->nvlink ? uf_or(host->verdict.scale_up.domain, NULL) : NULL;
	const char *name = domain ? nvlink_name(arena, domain) : group->name;
	struct block *block = uf_map_get(by_name, name);

	if (!block && name && (block = UF_NEW(arena, struct block, 1))) {
		*block = (struct block){ name, group, .spare = export->nvlink && !domain };
		UF_APPEND(arena, blocks, block);
		uf_map_set(arena, by_name, name, block);
	}
	if (block)
		UF_APPEND(arena, &block->hosts, host);
}

static struct blocks gather(struct uf_export *export)
{
	struct uf_domains domains = uf_export_domains(export);
	struct uf_map by_name = { 0 };
	struct blocks blocks = { 0 };

	UF_EACH (domain, domains)
		if (!(*domain)->children.n)
			UF_EACH (host, (*domain)->hosts)
				place(export, &by_name, &blocks, *domain, *host);
	uf_map_clear(&by_name, NULL);
	return blocks;
}

static const struct uf_domain *domain_at(const struct block *block, int64_t tier)
{
	const struct uf_domain *domain = block->group;

	while (domain->parent && domain->parent->tier <= tier)
		domain = domain->parent;
	return domain;
}

/* Returns how many blocks each domain of 'tier' has, or 0 if they differ. The last may have fewer.
 */
static size_t blocks_per_domain(struct blocks blocks, int64_t tier)
{
	size_t run = 0;

	for (size_t i = 1; i < blocks.n; i++) {
		bool boundary =
			domain_at(blocks.items[i], tier) != domain_at(blocks.items[i - 1], tier);

		if (boundary && !run)
			run = i;
		if (run && boundary != (i % run == 0))
			return 0;
	}
	return run;
}

/* Slurm makes jobs wait for a larger block, so there is one only where it is a real domain. */
static void choose_sizes(struct uf_export *export, struct blocks blocks, size_t base)
{
	int64_t top = 0;
	size_t joined = 1;

	UF_EACH (root, export->tree.roots)
		top = MAX(top, (*root)->tier);
	UF_APPEND(export->arena, &export->block_sizes, base);
	for (int64_t tier = 1; tier <= top; tier++) {
		size_t run = blocks_per_domain(blocks, tier);

		if (run > joined && run <= MOST_JOINED && powerof2(run)) {
			UF_APPEND(export->arena, &export->block_sizes, base * run);
			joined = run;
		}
	}
}

/* One host that lacks its label must not shrink the size that all of Slurm's planning rests on. */
static void drop_small_spares(struct uf_export *export, struct blocks *blocks, size_t base)
{
	struct uf_host_refs dropped = { 0 };
	size_t kept = 0;

	UF_EACH (block, *blocks) {
		if ((*block)->hosts.n >= base)
			blocks->items[kept++] = *block;
		else
			UF_EACH (host, (*block)->hosts)
				UF_APPEND(export->arena, &dropped, *host);
	}
	blocks->n = kept;
	uf_export_leave_out(export, dropped, "in no NVLink domain, too few for a block");
}

int uf_slurm_blocks(struct uf_export *export, struct uf_slurm_units *units)
{
	struct blocks blocks = gather(export);
	const struct block *smallest = NULL;
	size_t largest = 0;

	UF_EACH (block, blocks) {
		if ((*block)->spare)
			continue;
		if (!smallest || (*block)->hosts.n < smallest->hosts.n)
			smallest = *block;
		largest = MAX(largest, (*block)->hosts.n);
	}
	if (!smallest)
		return uf_fail(&export->err, -EINVAL,
			       "no host has an NVLink domain, which comes from its Node's label %s",
			       UF_LABEL_CLIQUE);

	bool given = export->block_sizes.n;
	size_t base = given ? export->block_sizes.items[0] : smallest->hosts.n;
	const char *few = uf_slurm_nodes(export, smallest->hosts) ?: "";

	if (base > smallest->hosts.n)
		return uf_fail(&export->err, -EINVAL,
			       "the first block size is %zu, but block %s has only %zu: %s", base,
			       smallest->name, smallest->hosts.n, few);
	if (!given && 2 * base < largest)
		uf_strings_add(export->arena, &export->warnings,
			       uf_sprintf(export->arena,
					  "blocks have up to %zu hosts, but the block size is only "
					  "%zu unless --hosts leaves out the smallest, such as %s",
					  largest, base, few));
	drop_small_spares(export, &blocks, base);
	if (!given)
		choose_sizes(export, blocks, base);
	UF_EACH (block, blocks)
		UF_APPEND(export->arena, units,
			  { (*block)->name, .nodes = uf_slurm_nodes(export, (*block)->hosts) });
	return export->arena->failed ? uf_no_memory(&export->err) : 0;
}
