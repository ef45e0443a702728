/* Targets for single values. */
#include <inttypes.h>

#include "common/actions/flint.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "common/infiniband/description.h"
#include "common/schedule/hostlist.h"
#include "k8s-sync/client/exec.h"
#include "opensm-plugin/options.h"
#include "tests/fuzz/fuzz.h"

/* The lines are a filter, and the device, interface and address to try it on. */
bool fuzz_filter(struct input *input)
{
	struct uf_nic_traits nic = { .fabric = "ib0" };
	struct uf_filter filter = { 0 };

	if (uf_filter_parse(&input->arena, input_line(input), &filter, &input->err) < 0)
		return false;
	uf_strings_add(&input->arena, &nic.devices, input_line(input));
	uf_strings_add(&input->arena, &nic.interfaces, input_line(input));
	uf_strings_add(&input->arena, &nic.addresses, input_line(input));
	return uf_filter_matches(&filter, &nic);
}

bool fuzz_duration(struct input *input)
{
	int64_t ms, again;

	if (uf_parse_duration(input_line(input), &ms, &input->err) < 0)
		return false;
	require(ms >= 0 && ms <= 87600 * UF_HOUR);
	require(!uf_parse_duration(uf_sprintf(&input->arena, "%" PRId64 "ms", ms), &again,
				   &input->err));
	assert_int_equal(again, ms);
	return true;
}

/* The lines are a pattern and a description. */
bool fuzz_host_pattern(struct input *input)
{
	regex_t pattern;

	if (uf_parse_regex(input_line(input), &pattern, &input->err) < 0)
		return false;

	const char *text = uf_strndup(&input->arena, input_line(input), UF_DESCRIPTION_SIZE);
	struct uf_description read =
		uf_description_read(&input->arena, uf_text_clean(&input->arena, text), &pattern);

	require(!read.host || uf_is_object_name(read.host));
	check_text(read.device);
	regfree(&pattern);
	return true;
}

bool fuzz_host_list(struct input *input)
{
	struct uf_strings names = { 0 };

	if (uf_hostlist_expand(&input->arena, input->text, &names, &input->err) < 0)
		return false;
	require(names.n <= UF_HOSTLIST_LIMIT);
	UF_EACH (name, names)
		require(**name && !strpbrk(*name, "[], \n"));
	return true;
}

bool fuzz_plugin_options(struct input *input)
{
	const char *path;

	if (uf_options_config_path(&input->arena, input->text, &path, &input->err) < 0)
		return false;
	require(!path || (*path && strstr(input->text, path)));
	return true;
}

bool fuzz_exec_credential(struct input *input)
{
	const struct uf_exec_config config = { .api_version = "client.authentication.k8s.io/v1" };
	struct uf_identity identity = { 0 };
	int64_t expires_ms;

	if (uf_exec_parse(&input->arena, &config, input->text, &identity, &expires_ms, &input->err))
		return false;
	require(identity.token || (identity.certificate && identity.key));
	require(!strpbrk(uf_or(identity.token, ""), "\r\n"));
	return true;
}

bool fuzz_mstflint(struct input *input)
{
	struct uf_flint_output output = uf_flint_read(input->text);

	check_text(output.psid);
	check_text(output.stored);
	check_text(output.running);
	check_text(output.error);
	return *output.psid && *output.running;
}
