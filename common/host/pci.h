/* Where devices sit on PCI. */
#pragma once

#include "common/host/sysfs.h"
#include "common/machine/machine.h"

/* 'path' leads to the device from the root of sysfs. If that is no PCI device, the result has no
 * address. */
struct uf_pci uf_pci_read(struct uf_sysfs *sysfs, const char *path);

struct uf_pci_list uf_pci_find_gpus(struct uf_sysfs *sysfs);
