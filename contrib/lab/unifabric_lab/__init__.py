"""Real OpenSM, lldpd and Kubernetes on one machine. See docs/lab.md."""

from .api import ApiError, NotFound
from .cluster import GROUP_LABEL, HEALTHY_LABEL, Cluster
from .endpoint import Endpoint
from .errors import LabError, NeedsRoot, ProductFailure, Timeout
from .ethernet import Ethernet
from .fattree import FatTree, group_name
from .frames import lldp_frame, read_pcap
from .infiniband import InfiniBand
from .lab import Lab
from .netfile import format_scan, read_scan
from .pki import Authority
from .product import Product
from .prometheus import Prometheus, check_metrics
from .showroom import Showroom
from .slurm import Slurm
from .topology import FACTORY_ADAPTER, FACTORY_SWITCH, Kind, Topology, guid_text
from .ui import Answer, Ui
from .waiting import wait_for

__all__ = [
    "FACTORY_ADAPTER",
    "FACTORY_SWITCH",
    "GROUP_LABEL",
    "HEALTHY_LABEL",
    "Answer",
    "ApiError",
    "Authority",
    "Cluster",
    "Endpoint",
    "Ethernet",
    "FatTree",
    "InfiniBand",
    "Kind",
    "Lab",
    "LabError",
    "NeedsRoot",
    "NotFound",
    "Product",
    "ProductFailure",
    "Prometheus",
    "Showroom",
    "Slurm",
    "Timeout",
    "Topology",
    "Ui",
    "check_metrics",
    "format_scan",
    "group_name",
    "guid_text",
    "lldp_frame",
    "read_pcap",
    "read_scan",
    "wait_for",
]
