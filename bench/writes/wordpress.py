"""The writes of WordPress's visits, read back through its API.

Left out are those that its scripts send unasked: the editor's preferences and locks, and a test of compression.
"""

from collections.abc import Iterator
from unittest.mock import ANY

import httpx2

from bench.apps import App
from bench.writes.scoring import State, Suite, Write
from trodden.engine.jsonpath import Json

AJAX, POST = "POST /wp-admin/admin-ajax.php#", "POST /wp-json/wp/v2/posts/{}"
NEW_USER, EDIT_TAG = "POST /wp-admin/user-new.php#createuser", "POST /wp-admin/edit-tags.php#editedtag"
FIELDS = {
    "posts": "title content excerpt slug status date author password categories tags comment_status ping_status sticky",
    "comments": "content post parent status author_name",
    "categories": "name slug description parent",
    "tags": "name slug description",
    "users": "username email first_name last_name roles description",
}


def suite(app: App) -> Suite:
    api = httpx2.Client(base_url=app.origin, trust_env=False, timeout=60)
    api.post("/wp-login.php", data={"log": "odalys", "pwd": app.password})
    api.headers["x-wp-nonce"] = api.get("/wp-admin/admin-ajax.php?action=rest-nonce").text
    return Suite(lambda: _state(api), _writes())


def _writes() -> list[Write]:
    otters = {"year": "2024", "month": "03", "day": "12", "slug": "otters-return-to-mill-creek"}
    category = {"taxonomy": "category", "tag-name": "Weather", "description": "Gales and frosts"}
    user = {"user_login": "perrin", "email": "perrin.ash@example.org", "pass1": "Made-4up-Teasel-77"}
    published = {"title": "Windmill sold", "content": "It went on Monday.", "status": "publish"}
    comment = otters | {"comment": "Seen again today."}
    return [
        Write("comment on a post", "POST /wp-comments-post.php", comment, {"comments 29": {"post": 8, "parent": 0}}),
        Write("make the same comment again", "POST /wp-comments-post.php", comment),
        Write(
            "retitle a post in the list",
            f"{AJAX}inline-save",
            {"post_ID": 19, "post_title": "Flood barrier approved"},
            {"posts 19": {"title": "Flood barrier approved"}},
        ),
        Write("edit a post", POST, {"post_id": 6, "content": "New."}, {"posts 6": {"content": "New."}}),
        Write("edit a post that is not there", POST, {"post_id": 9999, "content": "New."}),
        Write(  # WordPress gives a draft its slug and its date when it is published.
            "publish a draft",
            POST,
            {"post_id": 36} | published,
            {"posts 36": published | {"slug": "windmill-sold", "date": ANY}},
        ),
        Write("trash a post", "GET /wp-admin/post.php#trash", {"post": 5}, {"posts 5": None}),
        Write(
            "add a category",
            f"{AJAX}add-tag",
            category,
            {"categories 30": {"name": "Weather", "description": "Gales and frosts", "parent": 0}},
        ),
        Write("add the same category again", f"{AJAX}add-tag", category),
        Write(
            "describe a tag",
            EDIT_TAG,
            {"taxonomy": "post_tag", "tag_ID": 9, "description": "Crossings"},
            {"tags 9": {"description": "Crossings"}},
        ),
        Write("give a tag another's slug", EDIT_TAG, {"taxonomy": "post_tag", "tag_ID": 9, "slug": "budget"}),
        Write(
            "approve a comment",
            f"{AJAX}dim-comment",
            {"id": 8, "new": "approved"},
            {"comments 8": {"status": "approved"}},
        ),
        Write(
            "reply to a comment",
            f"{AJAX}replyto-comment",
            {"comment_ID": 5, "comment_post_ID": 16, "content": "So it does."},
            {"comments 30": {"post": 16, "parent": 5, "content": "So it does."}},
        ),
        Write("add a user", NEW_USER, user, {"users 8": {"username": "perrin", "roles": ["subscriber"]}}),
        Write("add the same user again", NEW_USER, user),
    ]


def _state(api: httpx2.Client) -> State:
    return {
        f"{kind} {row['id']}": {name: _raw(row[name]) for name in names.split()}
        for kind, names in FIELDS.items()
        for row in _rows(api, kind, names)
    }


def _rows(api: httpx2.Client, kind: str, names: str) -> Iterator[Json]:
    statuses = {"posts": {"status": "publish,draft,pending,private"}, "comments": {"status": "all"}}
    query = {"context": "edit", "per_page": "100", "_fields": f"id {names}".replace(" ", ",")} | statuses.get(kind, {})
    yield from api.get(f"/wp-json/wp/v2/{kind}", params=query).raise_for_status().json()


def _raw(value: Json) -> Json:
    return value["raw"] if isinstance(value, dict) else value
