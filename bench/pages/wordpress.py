"""Pages of WordPress that visit `a` never opened, with what its API says of them."""

import html
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

import httpx2

from bench.pages.scoring import Case, Record
from trodden.engine.jsonpath import Json


def cases(origin: str, login: dict[str, str]) -> list[Case]:
    with httpx2.Client(base_url=origin, trust_env=False, timeout=60) as api:
        api.post("/wp-login.php", data={"log": login["log"], "pwd": login["pwd"]})
        api.headers["x-wp-nonce"] = api.get("/wp-admin/admin-ajax.php?action=rest-nonce").text
        api.base_url = httpx2.URL(f"{origin}/wp-json/wp/v2")
        _add_unusual_objects(api)
        return [*_public(api), *_admin(api)]


def _get(api: httpx2.Client, path: str) -> Json:
    return api.get(path).raise_for_status().json()


def _add_unusual_objects(api: httpx2.Client) -> None:
    """Objects with parts that the recorded ones lack, and without parts that they all have."""

    def add(path: str, **body: Json) -> Json:
        return api.post(path, json=body).raise_for_status().json()["id"]

    tags = [add("/tags", name=name, description=about) for name, about in [("kiln fire", "Hot"), ("kiln ash", "")]]
    categories = [each["id"] for each in _get(api, "/categories")][:2]
    for day, (title, extra) in enumerate(
        [
            ("Kiln opens on Friday", {"tags": tags, "categories": categories}),
            ("Kiln: what it cost", {}),
            ("Kiln volunteers wanted", {"tags": tags[:1], "author": 3}),
        ],
        start=11,
    ):
        text = {"excerpt": f"In short, on day {day}.", "content": f"<p>Fired on day {day}.</p><p>It held.</p>"}
        post = add("/posts", title=title, status="publish", date=f"2023-05-{day}T09:00:00", **text, **extra)
        add(
            "/comments",
            post=post,
            date=f"2025-05-{day}T10:00:00",
            content=f"Warm on day {day}.",
            author_name="Ila Wren",
            author_email="ila@example.net",
        )
    for login, name in (("potter1", "Una"), ("potter2", "Teo")):
        account = {"username": login, "email": f"{login}@example.org", "password": "Unused-4-bench"}
        add("/users", first_name=name, last_name="Marl", roles=["editor"], **account)


def _paragraphs(markup: str) -> list[str]:
    return [html.unescape(text).strip() for text in re.findall(r"<p>(.*?)</p>", markup)]


def _post(post: Json) -> Record:
    categories, tags = ([term["name"] for term in terms] for terms in post["_embedded"]["wp:term"])
    return {
        "title": html.unescape(post["title"]["rendered"]),
        "date": post["date"],
        "categories": categories,
        "tags": tags,
    }


def _public(api: httpx2.Client) -> Iterator[Case]:
    lists = [("category", "categories", slug) for slug in ("wildlife", "recipes")]
    lists += [("tag", "tags", slug) for slug in ("baking", "otters", "kiln-fire")]
    lists += [("author", "users", slug) for slug in ("noor", "tamsin")]
    for kind, collection, slug in lists:
        [thing] = _get(api, f"/{collection}?slug={slug}")
        posts = _get(api, f"/posts?_embed&per_page=6&{kind if kind == 'author' else collection}={thing['id']}")
        yield Case("archive", f"/{kind}/{slug}/", list(map(_summary, posts)))
    for word in ("kiln", "lighthouse", "zeppelin"):
        posts = _get(api, f"/posts?_embed&per_page=6&search={word}")
        yield Case("search", f"/?s={word}", list(map(_summary, posts)))
    for word in ("kiln", "otters", "samphire", "fares"):
        for post in _get(api, f"/posts?_embed&search={word}"):
            said = [post, *_get(api, f"/comments?post={post['id']}")]
            prose = [text for each in said for text in _paragraphs(each["content"]["rendered"])]
            yield Case("post", urlsplit(post["link"]).path, fields=_post(post), prose=prose)


def _summary(post: Json) -> Record:
    return _post(post) | {"excerpt": " ".join(_paragraphs(post["excerpt"]["rendered"])), "url": post["link"]}


def _admin(api: httpx2.Client) -> Iterator[Case]:
    for word in ("kiln", "volunteers+wanted", "zeppelin"):
        posts = _get(api, f"/posts?_embed&search={word}")
        rows = [_post(each) | {"id": each["id"], "author": each["_embedded"]["author"][0]["name"]} for each in posts]
        yield Case("admin posts", f"/wp-admin/edit.php?s={word}", rows)
    rows = [
        {
            "id": each["id"],
            "author": each["author_name"],
            "email": each["author_email"],
            "comment": " ".join(_paragraphs(each["content"]["rendered"])),
            "date": each["date"],
            "post": html.unescape(_get(api, f"/posts/{each['post']}")["title"]["rendered"]),
        }
        for each in _get(api, "/comments?context=edit&per_page=20&status=all")
    ]
    yield Case("admin comments", "/wp-admin/edit-comments.php?comment_status=all", rows)
    rows = [
        {name: each[name] for name in ("id", "name", "description", "slug", "count")}
        for each in _get(api, "/tags?per_page=20")
    ]
    yield Case("admin terms", "/wp-admin/edit-tags.php?taxonomy=post_tag", rows)
    editors = sorted(_get(api, "/users?context=edit&roles=editor"), key=lambda each: each["username"])
    rows = [
        {name: each[name] for name in ("id", "username", "email", "roles")}
        | {"name": f"{each['first_name']} {each['last_name']}"}
        for each in editors
    ]
    yield Case("admin users", "/wp-admin/users.php?role=editor", rows)
    for each in editors:
        names = ("username", "first_name", "last_name", "nickname", "email", "roles", "description")
        yield Case(
            "admin user", f"/wp-admin/user-edit.php?user_id={each['id']}", fields={name: each[name] for name in names}
        )
