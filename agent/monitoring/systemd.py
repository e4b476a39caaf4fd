"""Telling systemd how the program is, by the protocol of sd_notify(3)."""

import asyncio
import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    """Does nothing outside a service of `Type=notify`."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        address = f"\0{address[1:]}" if address.startswith("@") else address
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(state.encode(), socket.MSG_DONTWAIT, address)


async def feed_watchdog() -> None:
    """While the event loop turns. If that hangs, systemd starts the program again."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    while microseconds.isdecimal() and int(microseconds):
        notify("WATCHDOG=1")
        await asyncio.sleep(int(microseconds) / 1e6 / 4)
