"""The index job: one capture into the sites that it shows."""

import time

from msgspec.structs import replace

from trodden.auth.attribution import keep_visitor
from trodden.engine.templates import match
from trodden.model.evidence import Evidence, Extraction
from trodden.model.site import SiteMap
from trodden.model.triggers import CHECKPOINTS, Trigger
from trodden.store import captures, history
from trodden.store.captures import Labels
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace
from trodden.workers.indexing.extracting import extract_capture
from trodden.workers.indexing.merging import Draft, commit_drafts, draft_site
from trodden.workers.indexing.queueing import Indexed, SiteChange
from trodden.workers.queue.jobs import Job, enqueue

_LOGIN_KINDS = ("username", "password")


def index_capture(job: Job) -> Indexed:
    workspace, trigger = job.workspace, job.payload(Trigger)
    capture = captures.find_capture(workspace, job.subject)
    if capture is None:  # An earlier job of the same session found nothing in it.
        return Indexed(sites=(), used=0, left_out={})
    labels = captures.load_labels(workspace, capture.id)
    extraction = extract_capture(workspace, capture, job.progress)
    job.progress("Making routes")

    def draft() -> list[Draft]:
        return [
            draft_site(workspace, site, found={capture.id: found}, title=labels.title, growing=capture.state == "open")
            for site, found in sorted(extraction.sites.items())
        ]

    def conclude(drafts: list[Draft]) -> Indexed:
        logins = _keep_secrets(workspace, extraction, trigger, labels.account)
        changes = tuple(
            replace(
                each.change,
                last_write=_last_write(extraction.sites[each.map.site], each.map),
                login_kept=each.map.site in logins,
                lacks_credentials=extraction.sites[each.map.site].lacks_credentials,
                missing_bodies=extraction.missing_bodies.get(each.map.site, 0),
                publish_job=enqueue(workspace, "publish", each.map.site, trigger) if trigger in CHECKPOINTS else None,
            )
            for each in drafts
        )
        for change in changes:
            history.record_addition(workspace, _addition(change, capture, labels, trigger))
        if capture.state == "closed" and not history.sites_in(workspace, capture.id):
            captures.discard_capture(workspace, capture.id)
        indexed = Indexed(sites=changes, used=extraction.used, left_out=extraction.left_out)
        job.finish(indexed)
        return indexed

    return commit_drafts(workspace, draft, conclude)


def _keep_secrets(workspace: Workspace, extraction: Extraction, trigger: Trigger, account: str) -> set[str]:
    """Seal each visitor's secrets. Returns the sites for which a new password was kept.

    `account` is a person's name for whoever the capture ends with.
    """
    unwanted = () if load_settings(workspace).keep_logins else _LOGIN_KINDS
    last = {visitor.site: visitor for visitor in extraction.visitors}
    with_new_password = set()
    for visitor in extraction.visitors:
        label = account if visitor is last[visitor.site] else ""
        secrets = [each for each in visitor.secrets if each.kind not in unwanted]
        visitor = replace(visitor, secrets=secrets, signed_out=visitor.signed_out or trigger == "discovery")
        _, new = keep_visitor(workspace, visitor, trigger, label=label)
        with_new_password |= {secret.site for secret in new if secret.kind == "password"}
    return with_new_password


def _last_write(found: Evidence, site_map: SiteMap) -> str | None:
    writes = [route for route in site_map.live_routes if route.role == "write" and route.seen]
    calls = [(sample, shape) for shape in found.shapes.values() for sample in shape.samples]
    for sample, shape in sorted(calls, key=lambda call: -call[0].started):
        for route in writes:
            is_selected = route.selectors and set(route.selectors) <= set(shape.variant)
            is_the_action = is_selected or route.operation == shape.operation
            alike = is_the_action and (route.method, route.origin) == (shape.method, shape.origin)
            if alike and match(route.path, "/" + "/".join(sample.segments)) is not None:
                return route.id
    return None


def _addition(change: SiteChange, capture: captures.Capture, labels: Labels, trigger: Trigger) -> history.Addition:
    return history.Addition(
        site=change.site,
        capture_id=capture.id,
        name=labels.name,
        trigger=trigger,
        at=time.time(),
        exchanges=capture.exchanges,
        new_routes=change.new_routes,
        folded_routes=change.folded_routes,
        first_called=change.first_called,
        new_inputs=change.new_inputs,
        live_routes=change.live_routes,
        refusal=change.refusal,
    )
