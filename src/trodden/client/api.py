"""The calls to the daemon."""

import os
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self

import httpx2
import msgspec

from trodden.client.egress import report_on
from trodden.client.shapes import Capability, ClientError, Fault, Lesson, Refused, Requirement, Run
from trodden.client.wallet import Wallet

USUAL_URL = "http://127.0.0.1:6969"

_MOST_CHARACTERS = 16_000_000
"""The API's usual bound suits an agent's context. A program wants all of the data."""
_POLL_SECONDS = 30
_encode = msgspec.json.Encoder(decimal_format="number").encode
_TIMEOUT = httpx2.Timeout(330, connect=10)


def _exact_number(text: str) -> float | Decimal:
    """A number that a float would round keeps its digits."""
    return number if Decimal(repr(number := float(text))) == Decimal(text) else Decimal(text)


_DECODER = msgspec.json.Decoder(float_hook=_exact_number)


class Client:
    """`url` and `key` default to TRODDEN_URL and TRODDEN_API_KEY.

    With `egress`, the daemon contacts no site: each of a run's requests is sent from here, through that HTTP client.
    """

    def __init__(
        self, url: str | None = None, key: str | Wallet | None = None, *, egress: httpx2.Client | None = None
    ) -> None:
        url = (url or os.environ.get("TRODDEN_URL") or USUAL_URL).strip().rstrip("/").removesuffix("/api/v1")
        key = key or os.environ.get("TRODDEN_API_KEY")
        self._egress = egress
        self._http = httpx2.Client(
            base_url=f"{url}/api/v1",
            headers={"authorization": f"Bearer {key.strip()}"} if isinstance(key, str) and key.strip() else None,
            auth=key if isinstance(key, Wallet) else None,
            timeout=_TIMEOUT,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def get(self, intent: str, url: str | None = None, /, **inputs: Any) -> dict[str, Any]:
        """The data that the words ask for. Raises NoData if the run fails, or has a question."""
        return self.run(intent, url, inputs=inputs).data

    def run(
        self,
        task: str | None = None,
        url: str | None = None,
        *,
        capability: str | None = None,
        inputs: Mapping[str, Any] | None = None,
        approve: bool = False,
        all_pages: bool = False,
        fresh: bool = False,
        select: Sequence[str] = (),
        where: Sequence[str] = (),
        sort: Sequence[str] = (),
        limit: int | None = None,
        count: bool = False,
        format: Literal["json", "ndjson", "csv", "table"] | None = None,
        idempotency_key: str | None = None,
    ) -> Run:
        """Of a task in words, or of a capability. Returns when the run has ended, or has a question.

        With `where`, `sort`, `limit`, `count` or `format` the result is of the whole list: its rows under `items`, or
        the count or the text under `value`.
        """
        order = {
            "task": task,
            "targetUrl": url,
            "capability": capability,
            "input": dict(inputs or {}),
            "approve": approve,
            "allPages": all_pages,
            "fresh": fresh,
            "select": select,
            "where": where,
            "sort": sort,
            "limit": limit,
            "count": count,
            "format": format,
            "idempotency_key": idempotency_key,
            "egress": "client" if self._egress else "server",
            "maxCharacters": _MOST_CHARACTERS,
        }
        return self._settled(self.request("POST", "/runs", json=order))

    def answer(self, run: Run, /, **values: Any) -> Run:
        """Answer questions by name: `answer(run, order_id=5003)`, or `answer(run, approval=True)` for a write."""
        if not values or values.keys() - run.questions.keys():
            raise ClientError("invalid_answer", f"The run asks for {', '.join(run.questions) or 'nothing'}.")
        responses = [_accepting(run.questions[name], value) for name, value in values.items()]
        body = {"expected_state_revision": run.state_revision, "responses": responses}
        return self._settled(self.request("POST", f"/runs/{run.run_id}/responses", json=body))

    def resume(self, run_id: str) -> Run:
        """Take up a run that was started earlier, perhaps by another process."""
        return self._settled(self.request("GET", f"/runs/{run_id}"))

    def cancel(self, run: Run) -> Run:
        return msgspec.convert(self.request("POST", f"/runs/{run.run_id}/cancel"), Run)

    def learn(self, file: str | os.PathLike[str], *, goal: str = "", title: str = "") -> Lesson:
        """From a HAR or a mitmproxy flow file."""
        with Path(file).open("rb") as content:
            lesson = self.request("POST", "/learn", content=content, params={"goal": goal, "title": title})
        if "capabilities" not in lesson:
            raise ClientError("still_learning", "The file is stored, and still being learned. See GET /jobs.")
        return msgspec.convert(lesson, Lesson)

    def search(self, query: str, url: str | None = None) -> list[Capability]:
        """Best first. Nothing is sent to any site."""
        found = self.request("POST", "/capabilities/search", json={"query": query, "targetUrl": url})
        return msgspec.convert(found["capabilities"], list[Capability])

    def request(self, method: str, path: str, **options: Any) -> Any:
        """Any route under /api/v1 that answers with JSON. The options are those of httpx2."""
        if "json" in options:
            options["content"] = _encode(options.pop("json"))
            options["headers"] = {"content-type": "application/json", **options.get("headers", {})}
        try:
            response = self._http.request(method, path, **options)
        except httpx2.TransportError as error:
            raise ClientError("unreachable", "No daemon answered. Check its URL, or run `trodden serve`.") from error
        try:
            if response.is_success:
                return _DECODER.decode(response.content)
            fault = msgspec.convert(response.json()["error"], Fault)
        except (msgspec.DecodeError, ValueError, LookupError, TypeError):
            fault = Fault("unexpected_answer", f"That HTTP {response.status_code} is not a daemon's. Check the URL.")
        raise Refused(response.status_code, fault)

    def _settled(self, news: dict[str, Any]) -> Run:
        sent: set[str] = set()
        while "egressId" in news or news["status"] == "working":
            run_id = news.get("egressId") or news["runId"]
            if self._egress:
                news = self._serve(f"/egress/{run_id}", news, self._egress, sent)
            else:
                news = self.request("GET", f"/runs/{run_id}", params={"wait": _POLL_SECONDS})
        return msgspec.convert(news, Run)

    def _serve(self, path: str, step: dict[str, Any], http: httpx2.Client, sent: set[str]) -> Any:
        """A request that is listed again is not sent again, since it may be a write."""
        if outbound := next((each for each in step.get("requests", ()) if each["id"] not in sent), None):
            sent.add(outbound["id"])
            try:
                return self.request("POST", path, json=report_on(outbound, http))
            except Refused as refusal:
                if refusal.code != "not_awaited":
                    raise
        return self.request("GET", path)


def _accepting(question: Requirement, value: Any) -> dict[str, Any]:
    values = {question.affected_action: value}
    return {"requirement_id": question.id, "expected_revision": question.revision, "action": "accept", "values": values}
