"""The writes of Gitea's visits, read back through its API."""

from collections.abc import Iterator

import httpx2

from bench.apps import App
from bench.writes.scoring import State, Suite, Write
from trodden.engine.jsonpath import Json

CRANE = {"owner": "harbourworks", "repository": "crane-ops"}
SECRETS, TOKENS = "POST /{}/{}/settings/actions/secrets", "POST /user/settings/applications"
WRITES = [
    Write(
        "comment on an issue",
        "POST /{}/{}/issues/{}/comments",
        CRANE | {"issue_number": 2, "content": "Hook 2 was greased."},
        {"comment Hook 2 was greased.": {"issue": "2"}},
    ),
    Write(
        "open an issue",
        "POST /{}/{}/issues/new",
        CRANE | {"title": "Jib lamp is out"},
        {"issue Jib lamp is out": {"body": "", "labels": [], "milestone": None, "assignees": None}},
    ),
    Write("open an issue with a blank title", "POST /{}/{}/issues/new", CRANE | {"title": " "}),
    Write("star a repository", "POST /{}/{}/action/star", CRANE, {"star harbourworks/crane-ops": {}}),
    Write("add a secret", SECRETS, CRANE | {"name": "WINCH_KEY", "data": "made-up"}, {"secret WINCH_KEY": {}}),
    Write("add a secret with a bad name", SECRETS, CRANE | {"name": "GITEA_KEY", "data": "made-up"}),
    Write(
        "make a token",
        TOKENS,
        {"name": "desk", "scope-issue": "read:issue"},
        {"token desk": {"scopes": ["read:issue"]}},
    ),
    Write("make a token of the same name", TOKENS, {"name": "desk", "scope-issue": "read:issue"}),
]


def suite(app: App) -> Suite:
    api = httpx2.Client(base_url=f"{app.origin}/api/v1", auth=("marisol", app.password), trust_env=False, timeout=60)
    return Suite(lambda: _state(api), WRITES)


def _state(api: httpx2.Client) -> State:
    def rows(path: str) -> Iterator[Json]:
        yield from api.get(path, params={"state": "all", "limit": 50}).raise_for_status().json()

    repo = "/repos/{owner}/{repository}".format_map(CRANE)
    return {
        **{f"issue {each['title']}": _fields_of(each) for each in rows(f"{repo}/issues")},
        **{
            f"comment {each['body']}": {"issue": each["issue_url"].rpartition("/")[2]}
            for each in rows(f"{repo}/issues/comments")
        },
        **{f"secret {each['name']}": {} for each in rows(f"{repo}/actions/secrets")},
        **{f"star {each['full_name']}": {} for each in rows("/user/starred")},
        **{f"token {each['name']}": {"scopes": each["scopes"]} for each in rows("/users/marisol/tokens")},
    }


def _fields_of(issue: Json) -> dict[str, Json]:
    """Assignees are compared by login, since the API embeds each one's whole profile, with a count of their stars."""
    assignees = issue["assignees"] and [each["login"] for each in issue["assignees"]]
    return {key: issue[key] for key in ("body", "state", "labels", "milestone")} | {"assignees": assignees}
