/* Targets for Ceph's files. What is read goes through every check. */
#include "common/ceph/checks.h"
#include "common/ceph/conf.h"
#include "common/ceph/rack.h"
#include "common/ceph/unit.h"
#include "tests/fuzz/fuzz.h"

static const struct uf_ceph_daemon osd = {
	.name = "osd.1", .type = "osd", .id = "1", .cluster = "ceph", .options_read = true
};

static bool examine(struct input *input, struct uf_ceph_daemon daemon, struct uf_ceph_options dump)
{
	struct uf_gid gid = { 3, "::ffff:a01:5", UF_ROCE_V2, "10.1.0.5", "bond0" };
	struct uf_rdma_port port = { .device = "mlx5_0",
				     .number = 1,
				     .ethernet = true,
				     .gids = { &gid, 1, 1 },
				     .gids_read = true };
	struct uf_machine machine = { .ports = { &port, 1, 1 } };
	struct uf_ceph_daemon daemons[] = { osd, daemon };
	struct uf_ceph ceph = {
		.host = "h", .daemons = { daemons, 2, 2 }, .has_dump = true, .dump = dump
	};
	struct uf_exam exam = { .arena = &input->arena };
	struct uf_ceph_devices summary = uf_ceph_summarize(&input->arena, &ceph);

	uf_examine_ceph(&exam, &ceph, &machine);
	UF_EACH (said, exam.diagnoses) {
		require(said->subject && said->message && said->evidence && said->remedy);
		check_text(said->subject);
		check_text(said->message);
		check_text(said->evidence);
		check_text(said->remedy);
	}
	check_text(summary.fsid);
	UF_EACH (device, summary.devices)
		check_text(*device);
	return true;
}

bool fuzz_ceph_conf(struct input *input)
{
	struct uf_ceph_daemon daemon = osd;

	return !uf_ceph_conf_parse(&input->arena, "conf", input->text, &daemon.options,
				   &input->err) &&
	       examine(input, daemon, (struct uf_ceph_options){ 0 });
}

bool fuzz_ceph_dump(struct input *input)
{
	struct uf_ceph_options dump = { 0 };

	return !uf_ceph_dump_parse(&input->arena, "dump", input->text, &dump, &input->err) &&
	       examine(input, osd, dump);
}

bool fuzz_ceph_unit(struct input *input)
{
	struct uf_ceph_option rdma = { "global", NULL, "ms_type", "async+rdma", "dump" };
	struct uf_ceph_daemon daemon = osd;

	daemon.unit = uf_ceph_default_unit;
	daemon.unit.name = "unit";
	daemon.running_memlock = uf_ceph_process_memlock("limits", input->text);
	daemon.container_memlock =
		uf_ceph_container_memlock("unit.run", uf_strdup(&input->arena, input->text));
	uf_ceph_unit_apply(&input->arena, &daemon.unit, "unit", input->text);
	return examine(input, daemon, (struct uf_ceph_options){ &rdma, 1, 1 });
}

bool fuzz_rack(struct input *input)
{
	struct uf_rack_links links;

	if (uf_rack_parse(&input->arena, "rack.json", input->text, &links, &input->err) < 0)
		return false;
	require(uf_is_crush_name(uf_rack_name(&input->arena, links)));
	require(!uf_rack_parse(&input->arena, "again", uf_rack_format(&input->arena, links), &links,
			       &input->err));
	return true;
}
