"""The pure half of learning, from made-up exchanges to a site's routes and graph."""

import itertools
import json
from functools import reduce

from trodden.engine.templates import anonymous
from trodden.graph.build import build_graph
from trodden.graph.recipes import with_recipes
from trodden.indexer.evidence import join
from trodden.indexer.extract import extract
from trodden.indexer.merge import merge
from trodden.indexer.scripts import read_script
from trodden.model.exchange import Exchange
from trodden.model.site import Edits, SiteMap

SITE = "harbour.test"
ORIGIN = f"https://{SITE}"

_clock = itertools.count(1)


def call(
    signature,
    answer=None,
    *,
    body=None,
    status=200,
    headers=(),
    answers_with=(),
    media_type="application/json",
    **fields,
):
    """`call("GET /boats?page=2", [...])`. Text is sent as it is, and anything else as JSON."""
    method, _, target = signature.partition(" ")

    def encoded(value):
        return b"" if value is None else (value if isinstance(value, str) else json.dumps(value)).encode()

    sent_as = {"content-type": "application/x-www-form-urlencoded" if isinstance(body, str) else "application/json"}
    return Exchange(
        started=next(_clock),
        method=method,
        url=target if "://" in target else ORIGIN + target,
        request_headers=tuple(({} if body is None else sent_as).items()) + tuple(dict(headers).items()),
        request_body=encoded(body),
        status=status,
        response_headers=(("content-type", media_type), *dict(answers_with).items()),
        response_body=encoded(answer),
        **{"page_url": f"{ORIGIN}/"} | fields,
    )


def page(path, html, **options):
    return call(f"GET {path}", html, media_type="text/html", resource_type="document", **options)


def script(source, path="/app.js"):
    return call(f"GET {path}", source, media_type="text/javascript")


def graphql(name, document, variables, data):
    return call(
        "POST /graphql", {"data": data}, body={"operationName": name, "query": document, "variables": variables}
    )


def evidence_of(exchanges):
    return extract(exchanges, read_script).sites[SITE]


def learned(*captures, site=SITE):
    merged = merge(site, reduce(join, (extract(each, read_script).sites[site] for each in captures)), Edits(), ())
    return with_recipes(
        SiteMap(site=site, routes=merged.routes, graph=build_graph(merged), lazy_chunks=merged.lazy_chunks)
    )


def by_signature(site_map):
    return {anonymous(route.signature): route for route in site_map.live_routes}


def signatures(*exchanges):
    return set(by_signature(learned(exchanges)))


def edges(site_map, kind):
    names = {route.id: signature for signature, route in by_signature(site_map).items()}
    return {(names[edge.producer], names[edge.consumer]): edge for edge in site_map.graph.edges if edge.type == kind}
