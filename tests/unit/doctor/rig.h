/* A machine that a test puts together, and what the checks say of it. */
#pragma once

#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/doctor/checks.h"

extern struct uf_machine machine;
extern struct uf_exam exam;

#define NIC(i) (&machine.nics.items[i])
#define PORT(i) (&machine.ports.items[i])

/* Both add faultless ConnectX-7 ports mlx5_N:1, each beside a GPU. On Ethernet it has the NIC ethN,
 * with 10.0.N.1 and cabled to the Spectrum leafN. */
void rig_add_roce(size_t n);
void rig_add_infiniband(size_t n);

/* Stacks an interface on the Nth NIC, and gives it a GID there for 'address', which may be NULL. */
void rig_stack(size_t n, const char *interface, int64_t mtu, const char *address);
struct uf_netdev *rig_netdev(const char *name);
void rig_add_app(struct uf_dcb *dcb, int selector, int protocol, int priority);
void rig_pull(size_t n);

/* Examines the machine, and returns what 'check' says, as in "warning eth0; unknown eth1, eth2". */
const char *rig_verdict(const char *check);
#define assert_verdict(check, expected) assert_string_equal(rig_verdict(check), expected)

/* The first diagnosis in the last verdict. */
extern struct uf_diagnosis said;

int rig_clear(void **state);
#define CASE(name) cmocka_unit_test_teardown(name, rig_clear)
