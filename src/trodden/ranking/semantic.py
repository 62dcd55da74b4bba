"""The `semantic` extra: a small embedding model that runs on this machine, so that wording need not match."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from trodden.config.settings import Environment
from trodden.store.cache import DAY, Cache
from trodden.store.workspace import Workspace

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

type Vectors = NDArray[float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
MAX_TOKENS = 128
HUB_PATIENCE_SECONDS = 3

_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_VECTORS = Cache[dict[bytes, bytes]]("vectors", dict[bytes, bytes], 90 * DAY)


class Model:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Unless told before it starts, the runtime reports to its makers.
        from onnxruntime import InferenceSession, SessionOptions
        from tokenizers import Tokenizer, Truncation

        self.name = f"{folder} {(folder / WEIGHTS).stat().st_size}"
        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = SessionOptions()
        options.intra_op_num_threads = 1
        self._session = InferenceSession(folder / WEIGHTS, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str) -> Vectors:
        """A vector of length one. Texts go singly, since a quantised model's answer depends on the rest of a batch."""
        import numpy

        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {each.name: numpy.array([given[each.name]], numpy.int64) for each in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return numpy.asarray(mean / numpy.linalg.norm(mean), numpy.float32)

    def mean_of(self, texts: Sequence[str]) -> Vectors:
        import numpy

        return numpy.asarray(numpy.mean([self.embed(text) for text in dict.fromkeys(texts)], axis=0), numpy.float32)

    def site_vectors(self, workspace: Workspace, site: str, texts: Sequence[str]) -> Vectors:
        """A row for each text. They are kept sealed, and only what is new to the site is embedded."""
        import numpy

        hit = _VECTORS.get(workspace, site, self.name)
        kept = hit.value if hit else {}
        keys = [hashlib.blake2b(repr(text).encode(), digest_size=12).digest() for text in texts]
        rows = {
            key: kept.get(key) or self.embed(text).astype(numpy.float16).tobytes()
            for key, text in dict(zip(keys, texts, strict=True)).items()
        }
        if rows.keys() != kept.keys():
            _VECTORS.put(workspace, site, self.name, rows)
        return numpy.array([numpy.frombuffer(rows[key], numpy.float16) for key in keys], numpy.float32)


def load_model(environment: Environment) -> Model | str:
    """The model, or a note on why there is none. The note is empty where the user wants none."""
    if environment.model == "off":
        return ""
    if not all(map(find_spec, _PACKAGES)):
        return "Ranked by words alone. Install trodden[semantic] to rank by meaning too."
    return _load(environment.model, environment.home, may_download=not environment.local_only)


@cache
def _load(chosen_folder: str, home: Path, *, may_download: bool) -> Model | str:
    folder = Path(chosen_folder).expanduser() if chosen_folder else _hub_folder()
    if not chosen_folder and not all((folder / name).exists() for name in (WEIGHTS, TOKENIZER)):
        if not may_download:
            return "Ranked by words alone: the model is not on this machine, and TRODDEN_LOCAL_ONLY forbids getting it."
        if not _downloaded(home / "model-download-failed"):
            return (
                f"Ranked by words alone: {REPOSITORY} could not be downloaded. Set TRODDEN_MODEL to a copy, or to off."
            )
    try:
        return Model(folder)
    except Exception:  # The tokenizer and the runtime raise nothing narrower.
        return f"Ranked by words alone: {folder} has no usable {WEIGHTS} and {TOKENIZER}. Check TRODDEN_MODEL."


def _hub_folder() -> Path:
    """Where Hugging Face's client keeps the model. Asking the client would take longer than loading the model."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)


def _downloaded(failure_mark: Path) -> bool:
    """Download the model. After a failure, which the mark remembers, it is not tried again for a day."""
    with suppress(OSError):
        if failure_mark.stat().st_mtime > time.time() - DAY:
            return False
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # A download would retry for half a minute, so one request first shows whether the hub is in reach.
        url = hf_hub_url(REPOSITORY, TOKENIZER, revision=REVISION)
        get_hf_file_metadata(url, token=False, timeout=HUB_PATIENCE_SECONDS)
        for name in (TOKENIZER, WEIGHTS):
            hf_hub_download(REPOSITORY, name, revision=REVISION, token=False)
    except Exception:  # The client lets the errors of its transport and of the disk through.
        with suppress(OSError):
            failure_mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            failure_mark.touch(mode=0o600)
        return False
    return True
