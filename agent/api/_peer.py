"""Asking Linux which user holds the other end of a loopback connection."""

import os
import socket
import struct
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from pathlib import Path

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_TCP_LISTEN, _ANY, _NOBODY = 10, 0xFFFFFFFF, 65534


def is_own_user(client: Address, server: Address) -> bool:
    """False whenever the system cannot tell."""
    found = None
    with suppress(OSError, ValueError):
        found = _ask_netlink(client, server) or _read_proc(client, server)
    if found is None:
        return False
    uid, inode = found
    # A socket that its program has closed has no inode, and is reported as root's.
    return inode != 0 and uid == os.geteuid() and (uid != _NOBODY or _sees_all_users())


def _ask_netlink(client: Address, server: Address) -> tuple[int, int] | None:
    """The uid and inode of the client's socket, by one look-up. See sock_diag(7)."""
    source, target = ip_address(client[0]), ip_address(server[0])
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    request = struct.pack("=BBxxI", family, socket.IPPROTO_TCP, _ANY) + struct.pack(
        "!HH16s16sIII", client[1], server[1], source.packed, target.packed, 0, _ANY, _ANY
    )
    header = struct.pack("=IHH8x", 16 + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    with (
        suppress(OSError, AttributeError, struct.error),
        socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel,
    ):
        kernel.send(header + request)
        reply = kernel.recv(4096, socket.MSG_DONTWAIT)
        kind, state, uid, inode = struct.unpack_from("=4xH11xB62xII", reply)
        # Where the connection has gone, the kernel gives whoever listens on that port.
        if kind == _SOCK_DIAG_BY_FAMILY and state != _TCP_LISTEN:
            return uid, inode
    return None


def _read_proc(client: Address, server: Address) -> tuple[int, int] | None:
    """For kernels and sandboxes without sock_diag. It reads through every socket of the machine."""
    ends = [_as_in_proc(client), _as_in_proc(server)]
    with Path("/proc/net/tcp6" if ":" in client[0] else "/proc/net/tcp").open() as table:
        rows = (row for row in map(str.split, table) if row[1:3] == ends)
        return next(((int(row[7]), int(row[9])) for row in rows), None)


def _as_in_proc(address: Address) -> str:
    words = struct.iter_unpack("=I", ip_address(address[0]).packed)
    return "".join(f"{word:08X}" for (word,) in words) + f":{address[1]:04X}"


@cache
def _sees_all_users() -> bool:
    """In a user namespace, every user outside it appears as `nobody`."""
    with suppress(OSError):
        return Path("/proc/self/uid_map").read_text().split() == ["0", "0", str(_ANY)]
    return False
