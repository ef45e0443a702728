#include "common/host/pci.h"

#include <bsd/stdlib.h>

#include "common/base/text.h"

enum { NVIDIA = 0x10de, AMD = 0x1002 };
enum { VGA = 0x0300, THREE_D = 0x0302, OTHER_DISPLAY = 0x0380, ACCELERATOR = 0x1200 };

static unsigned read_hex(struct uf_sysfs *sysfs, const char *path, const char *file)
{
	return strtoul(uf_or(uf_sysfs_text(sysfs, "%s/%s", path, file), "0"), NULL, 16);
}

struct uf_pci uf_pci_read(struct uf_sysfs *sysfs, const char *path)
{
	struct uf_strings folders = uf_sysfs_resolve(sysfs, "%s", path);
	struct uf_pci pci = { .numa_node = -1 };

	/* As in devices/pci0000:16/0000:16:02.0/0000:17:00.0. More may come before the root. */
	for (size_t i = 0; i + 1 < folders.n; i++)
		if (pci.above.n || uf_after(folders.items[i], "pci"))
			uf_strings_add(sysfs->arena, &pci.above, folders.items[i]);
	if (!pci.above.n)
		return pci;

	const char *node = uf_sysfs_text(sysfs, "%s/numa_node", path);

	pci.address = folders.items[folders.n - 1];
	pci.vendor = read_hex(sysfs, path, "vendor");
	pci.device = read_hex(sysfs, path, "device");
	pci.numa_node = (int)strtonum(uf_or(node, "-1"), -1, INT16_MAX, NULL);
	return pci;
}

static bool is_gpu(struct uf_sysfs *sysfs, const char *path)
{
	unsigned class = read_hex(sysfs, path, "class") >> 8;

	if (class != VGA && class != THREE_D && class != OTHER_DISPLAY && class != ACCELERATOR)
		return false;

	/* A server's management controller is a VGA device too. */
	unsigned vendor = read_hex(sysfs, path, "vendor");

	return vendor == NVIDIA || vendor == AMD;
}

struct uf_pci_list uf_pci_find_gpus(struct uf_sysfs *sysfs)
{
	struct uf_strings addresses = uf_sysfs_list(sysfs, "", "bus/pci/devices");
	struct uf_pci_list gpus = { 0 };

	UF_EACH (address, addresses) {
		const char *path = uf_sprintf(sysfs->arena, "bus/pci/devices/%s", *address);

		if (path && is_gpu(sysfs, path))
			UF_APPEND(sysfs->arena, &gpus, uf_pci_read(sysfs, path));
	}
	return gpus;
}
