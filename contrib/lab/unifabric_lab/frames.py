"""LLDP frames, built to order or read from a capture."""

import ipaddress
import re
import struct
from collections.abc import Sequence
from pathlib import Path

from .errors import LabError

Text = str | bytes

NEAREST_BRIDGE = bytes.fromhex("0180c200000e")
ETHERTYPE = bytes.fromhex("88cc")

# Capabilities
BRIDGE = 0x04
ROUTER = 0x10

_MAC = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}", re.IGNORECASE)
_PCAP_BYTE_ORDERS = {
    bytes.fromhex("d4c3b2a1"): "<",
    bytes.fromhex("4d3cb2a1"): "<",
    bytes.fromhex("a1b2c3d4"): ">",
    bytes.fromhex("a1b23c4d"): ">",
}
_PCAP_HEADER_SIZE = 24


def tlv(kind: int, value: bytes) -> bytes:
    if len(value) > 511:
        raise LabError("a TLV holds at most 511 bytes")
    return struct.pack(">H", kind << 9 | len(value)) + value


def lldp_frame(
    chassis_id: Text,
    port_id: Text,
    *,
    name: Text | None = None,
    description: Text | None = None,
    port_description: Text | None = None,
    management_ip: str | None = None,
    capabilities: int | None = BRIDGE | ROUTER,
    ttl: int = 120,
    source: str = "02:00:00:00:00:01",
    extra: Sequence[bytes] = (),
) -> bytes:
    """Build a frame. Bytes go in as they are, and None leaves a TLV out.

    An ID that is spelt like a MAC address is sent as one. Any other chassis ID
    is sent as locally assigned, and any other port ID as an interface name.
    """
    tlvs = [
        tlv(1, _identifier(chassis_id, as_mac=4, otherwise=7)),
        tlv(2, _identifier(port_id, as_mac=3, otherwise=5)),
        tlv(3, struct.pack(">H", ttl)),
    ]
    for kind, text in (4, port_description), (5, name), (6, description):
        if text is not None:
            tlvs.append(tlv(kind, _bytes(text)))
    if capabilities is not None:
        tlvs.append(tlv(7, struct.pack(">HH", capabilities, capabilities)))
    if management_ip:
        address = ipaddress.ip_address(management_ip)
        head = bytes([len(address.packed) + 1, 1 if address.version == 4 else 2])
        unknown_interface = struct.pack(">BIB", 1, 0, 0)
        tlvs.append(tlv(8, head + address.packed + unknown_interface))
    header = NEAREST_BRIDGE + _mac(source) + ETHERTYPE
    return b"".join([header, *tlvs, *extra, tlv(0, b"")])


def read_pcap(path: Path) -> list[bytes]:
    """Return the LLDP frames of a capture in the classic pcap format."""
    data = path.read_bytes()
    if data[:4] not in _PCAP_BYTE_ORDERS:
        raise LabError(f"{path}: not a pcap file")
    record = struct.Struct(_PCAP_BYTE_ORDERS[data[:4]] + "8xI4x")
    frames = []
    offset = _PCAP_HEADER_SIZE
    while offset < len(data):
        start = offset + record.size
        offset = start + record.unpack_from(data, offset)[0]
        frames.append(data[start:offset])
    return [frame for frame in frames if frame[12:14] == ETHERTYPE]


def _bytes(text: Text) -> bytes:
    return text.encode() if isinstance(text, str) else text


def _mac(text: str) -> bytes:
    return bytes.fromhex(text.replace(":", ""))


def _identifier(value: Text, as_mac: int, otherwise: int) -> bytes:
    if isinstance(value, str) and _MAC.fullmatch(value):
        return bytes([as_mac]) + _mac(value)
    return bytes([otherwise]) + _bytes(value)
