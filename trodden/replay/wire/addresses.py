"""Which addresses count as the public internet."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from trodden.replay.wire.messages import NotSent

_ENDS_IN_IPV4 = (IPv6Network("64:ff9b::/96"), IPv6Network("::/96"))


def is_public(address: str) -> bool:
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        if parsed.is_site_local:
            return False
        parsed = _wrapped_ipv4(parsed) or parsed
    return parsed.is_global and not parsed.is_multicast


def _wrapped_ipv4(address: IPv6Address) -> IPv4Address | None:
    if any(address in network for network in _ENDS_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


def is_private_by_name(host: str) -> bool:
    """What can be told without resolving the name, which a caller that sends its own requests does itself."""
    try:
        return not is_public(host)
    except ValueError:
        name = host.rstrip(".")
        last_label = name.rpartition(".")[2]
        # No top-level domain starts with a digit, so that is an address in disguise: 127.1, 0x7f.0.0.0x1.
        return "." not in name or last_label in {"localhost", "local", "internal"} or last_label[:1].isdigit()


def refusal() -> NotSent:
    return NotSent(
        "private_address",
        "The request leads to a private, loopback or link-local address. "
        "A pulled site must be trusted first, and a daemon's operator must allow such addresses.",
    )
