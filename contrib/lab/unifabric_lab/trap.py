"""Tell a subnet manager that a node's description has changed, or of a bad P_Key.

This is a program, run attached to that node: trap.py LID SM_LID NODE_TYPE [SOURCE_LID]
"""

import ctypes
import struct
import sys

MAD_SIZE = 256
SUBNET_CLASS = 0x01
GET, TRAP = 0x01, 0x05
NOTICE, NODE_INFO, PORT_INFO = 0x02, 0x11, 0x15
CAPABILITY_MASK = slice(84, 88)  # in a reply with PortInfo
GENERIC_SECURITY, GENERIC_INFORMATIONAL = 0x82, 0x84
OTHER_LOCAL_CHANGES = 0x01
DESCRIPTION_CHANGED = 0x0001
TIMEOUT_MS = 10_000


def smp(method: int, attribute: int, data: bytes = b"") -> bytes:
    header = struct.pack(">BBBB4xQH6x", 1, SUBNET_CLASS, 1, method, method, attribute)
    return (header.ljust(64, b"\0") + data).ljust(MAD_SIZE, b"\0")


def notice(lid: int, node_type: int, capabilities: bytes) -> bytes:
    header = struct.pack(">BxHHH2x", GENERIC_INFORMATIONAL, node_type, 144, lid)
    details = struct.pack(
        ">2xHxB4sH", lid, OTHER_LOCAL_CHANGES, capabilities, DESCRIPTION_CHANGED
    )
    return header + details


def bad_pkey(lid: int, node_type: int, source: int) -> bytes:
    header = struct.pack(">BxHHH2x", GENERIC_SECURITY, node_type, 257, lid)
    return header + struct.pack(">2xHHI", source, lid, 0x1234)


def main(lid: int, sm_lid: int, node_type: int, source: int = 0) -> None:
    umad = ctypes.CDLL("libibumad.so.3")

    def call(function: str, *args: object) -> int:
        result: int = getattr(umad, function)(*args)
        if result < 0:
            sys.exit(f"{function} failed with {result}")
        return result

    port = call("umad_open_port", None, 0)
    agent = call("umad_register", port, SUBNET_CLASS, 1, 0, None)

    def exchange(to: int, *mads: bytes) -> bytes:
        for mad in mads:
            packet = ctypes.create_string_buffer(bytes(call("umad_size")) + mad)
            call("umad_set_addr", packet, to, 0, 0, 0)
            call("umad_send", port, agent, packet, MAD_SIZE, 0, 0)
        length = ctypes.byref(ctypes.c_int(MAD_SIZE))
        call("umad_recv", port, packet, length, TIMEOUT_MS)
        return packet.raw[call("umad_size") :]

    # With other capabilities than the port's, the trap would set off a sweep.
    capabilities = exchange(lid, smp(GET, PORT_INFO))[CAPABILITY_MASK]
    # A trap has no reply, and ibsim drops what a client leaves unread when it
    # exits. The answer to the Get shows that the trap has been passed on.
    trap = smp(TRAP, NOTICE, notice(lid, node_type, capabilities))
    if source:
        trap = smp(TRAP, NOTICE, bad_pkey(lid, node_type, source))
    exchange(sm_lid, trap, smp(GET, NODE_INFO))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
