"""Each source is written as minifiers leave it. The traffic shows `/api/boats`, and the rest must come from reading."""

import pytest
from graphql import parse
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.learning import ORIGIN, by_signature, call, graphql, learned, script
from trodden.indexer.scripts import declared_routes, read_script

WAYS = {
    "template": "fetch(`/api/ports/${e}/tides`,{method:'PUT'})",
    "plus": "const t='/api';function n(e){return fetch(t+'/ports/'+encodeURIComponent(e)+'/tides',{method:'PUT'})}",
    "concat": "function n(e){return fetch('/api/ports/'.concat(e,'/tides'),{method:'PUT'})}",
    "xhr": "function n(e){var r=new XMLHttpRequest;r.open('PUT','/api/ports/'+e+'/tides');r.send()}",
    "jquery": "function n(e){$.ajax({url:'/api/ports/'+e+'/tides',type:'PUT'})}",
    "axios": "const a=o.create({baseURL:'/api'}),l=()=>a.get('/boats'),n=(e,t)=>a.put(`/ports/${e}/tides`,t)",
    "wrapper": "function r(e,t){return fetch(c.base+t,{method:e})}"
    "const l=()=>r('GET','/boats'),n=e=>r('PUT',`/ports/${e}/tides`)",
    "class": "class A{send(e,t){return fetch(this.url+e,t)}list(){return this.send('/boats')}"
    "set(e){return this.send(`/ports/${e}/tides`,{method:'PUT'})}}",
    "generated": "const l=()=>q(C,{method:'GET',url:'/api/boats'}),"
    "n=e=>q(C,{method:'PUT',url:'/api/ports/{port_id}/tides',path:{port_id:e.id}})",
    "joined": "function n(e){return fetch(['/api','ports',e,'tides'].join('/'),{method:'PUT'})}",
}


def unseen(source, *traffic):
    site_map = learned([script(source), call("GET /api/boats", []), *traffic])
    return {signature: route for signature, route in by_signature(site_map).items() if not route.seen}


@pytest.mark.parametrize("source", WAYS.values(), ids=WAYS)
def test_each_way_to_write_a_call(source):
    assert list(unseen(source)) == ["PUT /api/ports/{}/tides"]


def test_names_and_keys_are_taken():
    source = "fetch(`/api/ports/${e.portId}/tides?units=${t}`,{method:'POST',body:JSON.stringify({height:1,at:n})})"
    [route] = unseen(source).values()
    assert (route.path, route.provenance, route.encoding) == ("/api/ports/{port_id}/tides", "script", "json")
    assert {f"{param.place} {param.name}" for param in route.params} == {
        "path port_id",
        "query units",
        "body height",
        "body at",
    }


def literals(source):
    [route] = declared_routes(read_script(source.encode()), [], ORIGIN, set())
    return {f"{place} {name}": value for (place, name), value in route.literals.items()}


def posted(body, before=""):
    return f"function n(e,t='open'){{{before};fetch('/api/tides',{{method:'POST',body:JSON.stringify({body})}})}}"


def test_values_that_the_script_spells_out_are_literals():
    assert literals(posted("{...e,kind:'tide',v:2,live:!0,old:null,height:e.h}")) == {
        "body kind": "tide",
        "body v": 2,
        "body live": True,
        "body old": None,
    }
    assert literals(posted("o", "const o={kind:'tide',height:e}")) == {"body kind": "tide"}
    form = "function n(e){const f=new FormData;f.append('do','save');f.append('h',e);"
    form += "fetch(`/api/tides?v=2&unit=m${e}`,{method:'POST',body:f})}"
    assert literals(form) == {"body do": "save", "query v": "2"}


@pytest.mark.parametrize(
    "source",
    [
        posted("{state:t}"),
        posted("{state:e||'open'}"),
        posted("{state:'open',...e}"),
        posted("{...e&&{state:'open'}}"),
        posted("Object.assign({state:'open'},e)"),
        posted("e?{state:'open'}:{}"),
        posted("o", "const o={};if(e)o.state='open'"),
        posted("o", "const o={state:'open'};e&&(o.state='shut')"),
        posted("o", "const o={state:'open'};o[e]=t"),
        "const o={state:'open'};" + posted("o"),
        posted("{state:'open'}") + posted("{state:'shut'}"),
        posted("{state:'open'}") + posted("{height:e}"),
        "function n(e){fetch('/api/tides'+(e?'?state=open':''),{method:'POST'})}",
        "function n(e){fetch('/api/tides?state=o'+e,{method:'POST'})}",
    ],
)
def test_a_value_that_a_person_could_sway_is_no_literal(source):
    assert literals(source) == {}


def test_a_routers_pages_static_files_and_other_hosts_are_no_routes():
    source = (
        "const r=[{path:'/boats',element:a},{path:'/ports/:id',element:b}];m.get('a/b');"
        "fetch('/logo.svg');fetch('/nodes/messages');fetch('https://library.test/api/version')"
    )
    assert unseen(source, call("GET /nodes/messages?lng=en", {"hello": "Hello"})) == {}


def test_a_method_in_a_tables_entry_is_no_part_of_the_path():
    source = "const t={list:'GET:/api/boats',sink:'DELETE:/api/boats/:id',moor:'POST /api/boats/:id/moor'}"
    assert set(unseen(source)) == {"DELETE /api/boats/{}", "POST /api/boats/{}/moor"}


@pytest.mark.parametrize(
    "other",
    [
        "class B{send(e){return fetch(this.url+e)}all(){return this.send('/invoices')}}",
        "class B{send(e){return fetch(this.url+e)}all(){return this.send('/v1/invoices')}}",
        "const b=o.create({baseURL:c.billing}),i=()=>b.get('/invoices'),p=()=>b.get('/plans'),v=()=>b.get('/v1/tax')",
        "function t(o){const h=o.url||'https://vendor.test';return fetch(h+'/v1/boats/track',{method:'POST'})}",
        "$.ajax({url:'/widgets/loader',dataType:'script'});$.getScript('/widgets/chat')",
        "fetch('/api/batch',{method:'OPTIONS'})",
    ],
    ids=["class", "same version", "axios", "vendor", "script", "options"],
)
def test_what_another_client_calls_gets_no_prefix_of_the_first(other):
    own = "class A{send(e){return fetch(this.url+e)}list(){return this.send('/boats')}"
    own += "old(){return this.send('/v1/boats')}};"
    assert set(unseen(own + other)) == {"GET /api/v1/boats"}


def test_one_call_that_creates_or_updates_is_two_routes_and_not_four():
    source = "function n(e){fetch(e.id?`/api/ports/${e.id}`:'/api/ports',{method:e.id?'PUT':'POST'})}"
    assert set(unseen(source)) == {"POST /api/ports", "PUT /api/ports/{}"}


def test_a_clients_call_of_itself_keeps_its_own_method():
    source = "function r(e){return $.ajax(e).fail(()=>r({url:`/api/ports/${e.port}/keys`,type:'PUT'}))}"
    source += "r({url:'/api/ports',type:'POST'});r({url:'/api/ports',type:'GET'})"
    assert set(unseen(source)) == {"POST /api/ports", "GET /api/ports", "PUT /api/ports/{}/keys"}


def test_a_prefix_is_spelled_as_in_the_routes_that_were_called():
    source = "const a=o.create({baseURL:c.root}),l=()=>a.get('/ports'),n=e=>a.put(`/ports/${e}/tides`)"
    assert list(unseen(source, call("GET /site-json/ports", []))) == ["PUT /site-json/ports/{}/tides"]


def test_a_function_named_for_its_screen_does_not_name_the_route():
    source = "function helpScreen(){fetch('/api/feedback',{method:'POST'})}"
    source += "function cancelTrip(e){fetch(`/api/trips/${e}`,{method:'DELETE'})}"
    assert {route.name for route in unseen(source).values()} == {"submit_feedback", "cancel_trip"}


def test_graphql_documents_come_with_their_fragments():
    source = "const f=g`fragment Berth on Port{berths}`,"
    source += "q=g`query Port($id:ID!){port(id:$id){...Berth}} ${f}`,b=g`query Boats{id}`"
    route = unseen(source, graphql("Boats", "query Boats{id}", {}, {}))["POST /graphql#Port"]
    assert [each.name.value for each in parse(route.document).definitions] == ["Port", "Berth"]
    assert (route.effect, [param.name for param in route.params]) == ("read", ["id"])


def test_lazy_chunks_are_noted_until_they_are_recorded():
    visit = [script("const a=()=>import('./tides-4f2a.js')", "/assets/app.js"), call("GET /api/boats", [])]
    assert learned(visit).lazy_chunks == (f"{ORIGIN}/assets/tides-4f2a.js",)
    assert learned([*visit, script("1", "/assets/tides-4f2a.js")]).lazy_chunks == ()


@pytest.mark.parametrize(
    "source",
    [
        "fetch(" + "(" * 5000 + "'/api/a'" + ")" * 5001,
        "var a=b+'/x',b=a+'/y';fetch(a)",
        "fetch('/a'" + "+e" * 20_000 + ")",
    ],
    ids=["deep", "circular", "long"],
)
def test_a_source_that_would_never_end_costs_no_other_call(source):
    assert "GET /api/ports" in unseen(f"{source};fetch('/api/ports')")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(list(WAYS.values())), st.integers(0, 150), st.integers(0, 9), st.binary(max_size=3))
def test_a_changed_source_is_still_read(source, start, length, inserted):
    changed = source.encode()[:start] + inserted + source.encode()[start + length :]
    assert read_script(changed) == read_script(changed)
