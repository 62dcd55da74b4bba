"""Completing a script's calls with what other scripts export."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from trodden.model.route import ANY_METHOD
from trodden.model.scripts import Address, Export, ScriptCall, ScriptFindings

MAX_HOPS = 3


def linked_calls(findings: ScriptFindings) -> Iterator[ScriptCall]:
    exports: dict[tuple[str, bool], list[Export]] = defaultdict(list)
    for export in findings.exports:
        exports[export.reference, export.is_client].append(export)

    def exported(reference: str, *, is_client: bool) -> Export | None:
        """The export that a reference means. An ES module's is known by name alone, so it must be the only one."""
        name = reference[reference.find("#") :]
        candidates = exports.get((reference, is_client)) or exports.get((name, is_client), [])
        return candidates[0] if "#" in reference and len(candidates) == 1 else None

    def completed(address: Address) -> Address:
        for _ in range(MAX_HOPS):
            if not address.base or (url := exported(address.base[-1], is_client=False)) is None:
                break
            address = Address(address.base[:-1] + url.address.base, _joined(url.address.path, address.path))
        return address

    for call in findings.calls:
        address = completed(call.address)
        if call.address.base and (entry := exported(call.address.base[-1], is_client=False)) and entry.method:
            call = replace(call, method=entry.method)
        client = exported(call.client, is_client=True)
        if client and (call.sign != "none" or call.awaited or not client.reference.startswith("#")):
            prefix = completed(client.address)
            if not address.base:
                address = Address(prefix.base, _joined(prefix.path, address.path))
            method = call.method or client.method.replace(ANY_METHOD, "") or "GET"
            call = replace(call, method=method, sign="transport")
        yield replace(call, address=address) if address != call.address else call


def _joined(start: str, rest: str) -> str:
    return f"{start.rstrip('/')}/{rest.lstrip('/')}" if start and rest else start or rest
