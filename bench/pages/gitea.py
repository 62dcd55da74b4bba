"""Pages of Gitea that visit `a` never opened, with what its API says of them."""

from collections.abc import Iterator

import httpx2

from bench.pages.scoring import Case, Record
from trodden.engine.jsonpath import Json

BEACON, CRANE, NOTES = "lantern-labs/beacon-api", "harbourworks/crane-ops", "marisol/saltmarsh-merger-notes"


def cases(origin: str, login: dict[str, str]) -> list[Case]:
    with httpx2.Client(
        base_url=f"{origin}/api/v1", auth=(login["user_name"], login["password"]), trust_env=False
    ) as api:
        _add_unusual_objects(api)
        return [*_issues(api), *_code(api), *_directories(api)]


def _get(api: httpx2.Client, path: str) -> Json:
    return api.get(path).raise_for_status().json()


def _add_unusual_objects(api: httpx2.Client) -> None:
    """Objects with parts that the recorded ones lack, and without parts that they all have."""
    labels = [label["id"] for label in _get(api, f"/repos/{CRANE}/labels")]
    made: list[tuple[str, Json]] = [
        (f"/repos/{CRANE}/issues", {"title": "Hook 2 sways: why?", "body": "Only in wind.", "labels": labels}),
        (f"/repos/{CRANE}/issues", {"title": "Grease the slew ring", "assignees": ["marisol", "ingrid-h"]}),
        (f"/repos/{CRANE}/milestones", {"title": "Winter lay-up", "due_on": "2031-01-15T12:00:00Z"}),
        ("/user/repos", {"name": "quay-lights", "description": "Lamps, by berth"}),
        ("/user/repos", {"name": "quay-rota"}),
        ("/user/repos", {"name": "quay-keys", "description": "Who holds which", "private": True}),
    ]
    for login, name in (("pilot-ama", "Ama Sarpong"), ("pilot-jo", ""), ("pilot-rui", "Rui Teles")):
        account = {"username": login, "full_name": name, "email": f"{login}@example.org", "password": "Unused-4-bench"}
        made.append(("/admin/users", account))
    for path, body in made:
        api.post(path, json=body).raise_for_status()


def _issue(issue: Json) -> Record:
    return {
        "number": issue["number"],
        "title": issue["title"],
        "author": issue["user"]["login"],
        "created": issue["created_at"],
        "labels": [label["name"] for label in issue["labels"]],
        "milestone": (issue["milestone"] or {}).get("title"),
    }


def _issues(api: httpx2.Client) -> Iterator[Case]:
    lists = [(BEACON, 1), (BEACON, 2), (BEACON, 3), (CRANE, 1), (NOTES, 1), ("marisol/dotfiles", 1)]
    for kind, repo, page in [*(("issues", *each) for each in lists), ("pulls", BEACON, 1), ("pulls", CRANE, 1)]:
        issues = _get(api, f"/repos/{repo}/issues?type={kind}&limit=10&page={page}")
        rows = [_issue(each) | {"comments": each["comments"] or None, "url": each["html_url"]} for each in issues]
        yield Case(kind, f"/{repo}/{kind}" + f"?page={page}" * (page > 1), rows)
    for repo, number in [(BEACON, 2), (BEACON, 7), (BEACON, 10), (CRANE, 1), (CRANE, 5), (CRANE, 6), (NOTES, 1)]:
        issue = _get(api, f"/repos/{repo}/issues/{number}")
        said = [issue, *_get(api, f"/repos/{repo}/issues/{number}/comments")]
        prose = [each["body"] for each in said if each["body"]]
        yield Case("issue", f"/{repo}/issues/{number}", fields=_issue(issue) | {"state": issue["state"]}, prose=prose)
    for repo in (BEACON, CRANE, NOTES):
        rows = [
            {"title": each["title"], "open": each["open_issues"], "closed": each["closed_issues"]}
            for each in sorted(_get(api, f"/repos/{repo}/milestones"), key=_by_due_date)
        ]
        yield Case("milestones", f"/{repo}/milestones", rows)


def _by_due_date(milestone: Json) -> tuple[str, str]:
    return milestone["due_on"] or "", milestone["title"]


def _code(api: httpx2.Client) -> Iterator[Case]:
    for repo, page in [(BEACON, 1), (BEACON, 2), (CRANE, 1), (NOTES, 1)]:
        rows: list[Record] = [
            {
                "sha": each["sha"][:10],
                "message": each["commit"]["message"],
                "author": each["commit"]["author"]["name"],
                "date": each["created"],
                "url": each["html_url"],
            }
            for each in _get(api, f"/repos/{repo}/commits?limit=8&page={page}")
        ]
        yield Case("commits", f"/{repo}/commits/branch/main" + f"?page={page}" * (page > 1), rows)
    for repo in (BEACON, CRANE):
        rows = [
            {
                "name": each["name"],
                "tag": each["tag_name"],
                "author": each["author"]["login"],
                "published": each["published_at"],
                "notes": each["body"],
                "url": each["html_url"],
            }
            for each in _get(api, f"/repos/{repo}/releases")
        ]
        yield Case("releases", f"/{repo}/releases", rows)


def _directories(api: httpx2.Client) -> Iterator[Case]:
    for word in ("quay", "quay-rota", "nothing-so-named"):
        rows: list[Record] = [
            {
                "owner": each["owner"]["login"],
                "name": each["name"],
                "description": each["description"],
                "stars": each["stars_count"],
                "updated": each["updated_at"],
                "url": each["html_url"],
            }
            for each in _get(api, f"/repos/search?q={word}&sort=alpha&order=asc")["data"]
        ]
        yield Case("repositories", f"/explore/repos?q={word}&sort=alphabetically", rows)
    people = sorted(_get(api, "/users/search?q=pilot")["data"], key=lambda each: each["id"], reverse=True)
    older = sorted(_get(api, "/admin/users"), key=lambda each: each["id"], reverse=True)[len(people) : 5]
    rows = [
        {"login": each["login"], "email": each["email"], "joined": each["created"], "url": each["html_url"]}
        for each in (*people, *older)
    ]
    yield Case("users", "/explore/users", rows)
