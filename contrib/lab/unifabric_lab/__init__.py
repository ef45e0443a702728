"""Real OpenSM, lldpd and Kubernetes on one machine. See docs/lab.md."""

from .api import ApiError, NotFound
from .cluster import GROUP_LABEL, HEALTHY_LABEL, Cluster
from .errors import LabError, NeedsRoot, ProductFailure, Timeout
from .lab import Lab
from .pki import Authority
from .product import Product
from .waiting import wait_for

__all__ = [
    "GROUP_LABEL",
    "HEALTHY_LABEL",
    "ApiError",
    "Authority",
    "Cluster",
    "Lab",
    "LabError",
    "NeedsRoot",
    "NotFound",
    "Product",
    "ProductFailure",
    "Timeout",
    "wait_for",
]
