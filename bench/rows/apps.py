"""What is asked of Gitea and WordPress, and what each one's own API says is right."""

import html
import re
from itertools import count

import httpx2

from trodden.engine.jsonpath import Json


def _all_pages(api: httpx2.Client, path: str, size: int) -> list[Json]:
    rows: list[Json] = []
    for page in count(1):
        rows += (found := api.get(f"{path}&page={page}").raise_for_status().json())
        if len(found) < size:
            break
    return rows


class Gitea:
    """The open issues of a repository that the visit never opened, and the feed of what people did."""

    listed = ("/{}/{}/issues", {"owner": "lantern-labs", "repository": "beacon-api"})
    counted = ("/{}/{}/issues", listed[1] | {"state": "closed"})
    watched = ("/", dict[str, str]())
    private_page = "/user/settings"

    def __init__(self, origin: str, login: dict[str, str]) -> None:
        url, user = f"{origin}/api/v1/repos/lantern-labs/beacon-api", (login["user_name"], login["password"])
        self._api = httpx2.Client(base_url=url, auth=user, trust_env=False, timeout=60)

    def rows(self) -> list[tuple[str, ...]]:
        issues = _all_pages(self._api, "/issues?type=issues&state=open&limit=50", 50)
        return [(f"#{each['number']}", each["title"], each["user"]["login"], each["html_url"]) for each in issues]

    def count(self) -> int:
        return len(_all_pages(self._api, "/issues?type=issues&state=closed&limit=50", 50))

    def comment(self, text: str) -> None:
        self._api.post("/issues/2/comments", json={"body": text}).raise_for_status()

    def end_session(self, session: httpx2.Client) -> None:
        session.post("/user/logout", data={"_csrf": session.cookies["_csrf"]})


class WordPress:
    """The admin's list of comments."""

    listed = watched = ("/wp-admin/edit-comments.php", {"comment_status": "all"})
    counted = (listed[0], {"comment_status": "moderated"})
    private_page = "/wp-admin/profile.php"

    def __init__(self, origin: str, login: dict[str, str]) -> None:

        self._api = httpx2.Client(base_url=f"{origin}/wp-json/wp/v2", trust_env=False, timeout=60)
        self._api.post(f"{origin}/wp-login.php", data={"log": login["log"], "pwd": login["pwd"]})
        self._api.headers["x-wp-nonce"] = self._api.get(f"{origin}/wp-admin/admin-ajax.php?action=rest-nonce").text

    def rows(self) -> list[tuple[str, ...]]:
        comments = _all_pages(self._api, "/comments?context=edit&status=all&per_page=100", 100)
        return [
            (str(each["id"]), each["author_name"], each["author_email"], html.unescape(each["content"]["raw"]))
            for each in comments
        ]

    def count(self) -> int:
        return len(_all_pages(self._api, "/comments?status=hold&per_page=100", 100))

    def comment(self, text: str) -> None:
        """On a new post. Each comment's row shows how many its post has, so another post's rows would change too."""
        post = self._api.post("/posts", json={"title": "Tide mill reopens", "status": "publish"}).json()["id"]
        author = {"author_name": "Ila Wren", "author_email": "ila@example.net"}
        self._api.post("/comments", json={"post": post, "content": text, **author}).raise_for_status()

    def end_session(self, session: httpx2.Client) -> None:
        page = session.get(self.private_page).text
        session.get(html.unescape(re.findall(r"/wp-login\.php\?action=logout[^'\"]+", page)[0]))
