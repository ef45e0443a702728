"""Random faults, a few by default and 1,000 under "make soak". See docs/lab.md."""

import os
import random
import re
import time
from pathlib import Path

import pytest
from chaos import OPENING, Round, Site
from promises import TIER_LABELS, assert_untouched, outcome

from unifabric_lab import GROUP_LABEL
from unifabric_lab.product import sanitizer_runtime

ROUND = 100
PAUSE = 0.1  # on average, so that the product sees most faults and not only their sum
GROWTH_KB = 1024
FIRST_EVENTS_KB = 2048  # for the outputs' clients and the journal, once
MORE_DESCRIPTORS = 4


def healthy_groups(site):
    """Return the members of each group, once every host is healthy and current.

    A group whose hosts all moved away and back may have another name than at first.
    """
    found = outcome(site.cluster)
    groups = {}
    for host, status in site.cluster.statuses("fabricnodes").items():
        reasons = {each["type"]: each["reason"] for each in status["conditions"]}
        assert found["health"][host] == ("Healthy", True), (host, status["conditions"])
        assert reasons["Stale"] == "Current", (host, status["conditions"])
        assert status["totalNics"] == (2 if host.startswith("roce") else 3), status
        assert found["labels"][host][GROUP_LABEL] == status["group"], host
        tiers = [found["labels"][host].get(key) for key in TIER_LABELS]
        assert tiers == status["tiers"][:3] and tiers[0] == status["group"], host
        groups.setdefault(status["group"], []).append(host)
    assert sorted(groups.values()) == sorted(site.groups.values()), groups
    assert sorted(groups) == site.cluster.names("scaleoutleafgroups")
    return found


def footprint(process):
    """Return the resident size in kB, and the number of descriptors."""
    proc = Path("/proc", str(process.pid))
    resident = re.search(r"VmRSS:\s*(\d+)", (proc / "status").read_text())
    return int(resident[1]), len(os.listdir(proc / "fd"))


def footprints(site):
    return {name: footprint(process) for name, process in site.survivors().items()}


def play(site, chance, count, before, opening):
    """Cause and repair 'count' faults. Return the outcome."""
    faults = Round(site, chance)
    try:
        with site.cluster.watch("nodes") as nodes:
            for index in range(count):
                faults.strike(opening[index] if index < len(opening) else None)
                time.sleep(chance.expovariate(1 / PAUSE))
            faults.repair_all()
            after = site.lab.wait_for(lambda: healthy_groups(site), "recovery", 60)
        events = [each for each in nodes.events() if each.name not in faults.exposed]
        assert_untouched(events, before)
    except Exception:
        print("This round:", *faults.history, sep="\n  ")
        for device in [*site.ethernet.hosts, *site.ethernet.switches]:
            if device.lldpd.running:
                print(f"The lldpd of {device.name} hears", device.lldpd.neighbors())
        raise
    return after


@pytest.mark.twice
def test_random_faults(lab, cluster, pytestconfig):
    total, seed = map(pytestconfig.getoption, ("soak_faults", "soak_seed"))
    print(f"\n{total} faults with seed {seed}")
    chance, start = random.Random(seed), time.monotonic()
    site = Site(lab, cluster)
    state = lab.wait_for(lambda: healthy_groups(site), "a fresh start", 60)

    sizes = [footprints(site)]
    for done in range(0, total, ROUND):
        count = min(ROUND, total - done)
        state = play(site, chance, count, state, () if done else OPENING)
        for process in site.survivors().values():
            process.wait_for_log("was read again")
        sizes.append(footprints(site))
        figures = (
            f"{name} {kb} kB, {fds} fds" for name, (kb, fds) in sizes[-1].items()
        )
        print(f"{done + count:5} faults, {time.monotonic() - start:3.0f} s:", end=" ")
        print(*figures, sep="; ", flush=True)

    # The first third warms the heap up. One round is compared with the fresh start.
    warm = len(sizes) // 3
    growth_kb = GROWTH_KB + (0 if warm else FIRST_EVENTS_KB)
    for name, (kb, fds) in sizes[-1].items():
        warm_kb, warm_fds = sizes[warm][name]
        # A sanitizer holds freed memory back.
        assert kb <= warm_kb + growth_kb or sanitizer_runtime(lab.product.plugin), name
        assert fds <= warm_fds + MORE_DESCRIPTORS, name
