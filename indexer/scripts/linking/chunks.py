"""Where the scripts are that a site names but has not loaded."""

from collections import Counter, defaultdict
from collections.abc import Collection
from urllib.parse import urljoin

from trodden.model.scripts import ScriptFindings


def lazy_chunks(findings: ScriptFindings, script_urls: Collection[str]) -> list[str]:
    loaded = {_without_query(url) for url in script_urls}
    by_file: dict[str, list[str]] = defaultdict(list)
    for url in loaded:
        by_file[url.rpartition("/")[2]].append(url)
    folders = Counter(url.rpartition("/")[0] + "/" for url in loaded)
    urls = {
        urljoin(folder, name)
        for names in findings.chunks
        if (folder := _folder_of_loaded(names, by_file) or _likely_folder(names, folders))
        for name in names
        if not name.startswith("//")
    }
    return sorted(url for url in urls if _without_query(url) not in loaded)


def _without_query(url: str) -> str:
    return url.partition("?")[0]


def _folder_of_loaded(names: tuple[str, ...], by_file: dict[str, list[str]]) -> str:
    """The folder that a group's names are relative to, as one that was loaded shows."""
    tails = ("/" + _without_query(name).removeprefix("./").lstrip("/") for name in names)
    return _commonest(
        Counter(
            url.removesuffix(tail) + "/"
            for tail in tails
            for url in by_file.get(tail.rpartition("/")[2], ())
            if url.endswith(tail)
        )
    )


def _likely_folder(names: tuple[str, ...], folders: Counter[str]) -> str:
    """Guess the folder: `js/7.js` goes beside the scripts in a `js` folder, and `./a.js` where most are."""
    own = "" if names[0].startswith((".", "/")) else names[0][: names[0].rfind("/") + 1]
    return _commonest(
        Counter({url.removesuffix(own): count for url, count in folders.items() if url.endswith(f"/{own}")})
    )


def _commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda each: (-counts[each], each), default="")
