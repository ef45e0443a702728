/* Every allocation fails in turn. The linker sends our calls of malloc() and calloc() here. */
#include "tests/unit/infiniband/site.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);

static long countdown = -1;

void *__wrap_malloc(size_t size)
{
	return countdown-- ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
	return countdown-- ? __real_calloc(count, size) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void assert_whole_or_nothing(struct site *site)
{
	struct uf_subnet *subnet = site_subnet(site, false);
	struct uf_view_input input = site_input(site, subnet);
	struct uf_view *expected, *view;
	bool failed = true;

	require(!uf_view_build(&input, &expected, &site->err));
	for (long allowed = 0; failed; allowed++) {
		countdown = allowed;

		int rc = uf_view_build(&input, &view, &site->err);

		failed = countdown < 0;
		countdown = -1;
		if (rc < 0)
			assert_int_equal(rc, -ENOMEM);
		else
			assert_same_view(view, expected);
		uf_view_free(view);
	}
	uf_view_free(expected);
	uf_subnet_free(subnet);
}

TEST(a_view_is_whole_or_is_not_built)
{
	struct site *site = site_new(4, 3);

	site_configure(site, "rdmaNeighbor: {storageRdmaNicFilter: device=mlx5_1}");
	site_describe(site, ADAPTER_GUID(2, 0), "ubuntu mlx5_0");
	site_describe(site, LEAF_GUID(1), "MF0;leaf-0:MQM9700/U1");
	site_plug(site, SPINE, 20, SPINE, 21);
	site_plug(site, ADAPTER_GUID(1, 0), 2, LEAF_GUID(0), 9);
	site_claim(site, "gpu-1", "mlx5_0", ADAPTER_GUID(1, 0));
	site_claim(site, "gpu-1", "mlx5_0", ADAPTER_GUID(3, 0));
	site_claim(site, "gpu-3", "mlx5_0", ADAPTER_GUID(3, 0));
	site_look(site);

	site_pull_all(site, LEAF_GUID(2));
	site->spec.forget = (struct uf_forget){ "1", uf_strings_split(&site->arena, "0x10420", ","),
						uf_strings_split(&site->arena, "gpu-3", ",") };
	assert_whole_or_nothing(site);
	site->partial = "a query timed out";
	assert_whole_or_nothing(site);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_view_is_whole_or_is_not_built),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
