"""Which addresses count as the public internet."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

_ENDS_IN_IPV4 = (IPv6Network("64:ff9b::/96"), IPv6Network("::/96"))
_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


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
    """What can be told without resolving the name."""
    try:
        return not is_public(host)
    except ValueError:
        name = host.rstrip(".")
        # No top-level domain starts with a digit, so that is an address in disguise: 127.1, 0x7f.0.0.0x1.
        return "." not in name or name.endswith(_LOCAL_DOMAINS) or name.rpartition(".")[2][:1].isdigit()
