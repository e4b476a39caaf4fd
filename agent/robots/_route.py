"""How this machine looks from the robot."""

import socket


def route_to(host: str) -> str:
    """This machine's address on the route to `host`. It blocks while the name is looked up."""
    # IPv4 comes first, since 0.0.0.0 listens on nothing else.
    family, kind, _, _, address = min(
        socket.getaddrinfo(host, 9, type=socket.SOCK_DGRAM),
        key=lambda found: found[0] != socket.AF_INET,
    )
    with socket.socket(family, kind) as probe:
        probe.connect(address)  # For a datagram socket this only picks the route.
        return str(probe.getsockname()[0])
