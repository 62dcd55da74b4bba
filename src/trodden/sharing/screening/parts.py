"""The parts of one route, each copied without what is the user's."""

from dataclasses import dataclass, field
from urllib.parse import unquote

from trodden.model.route import WHOLE_BODY, Answer, Credential, Param, Route, Slot
from trodden.model.schema import STRING, UNKNOWN, Schema
from trodden.model.templates import PLACEHOLDER, parameter_names
from trodden.model.urls import host_of
from trodden.sharing.manifest import SharedCredential
from trodden.sharing.screening.own_names import is_uniform
from trodden.sharing.screening.screen import Screen, spans, stems
from trodden.sharing.validity import MEDIA_TYPE, SCHEME_PREFIX


@dataclass
class Parts:
    """Copies a route part by part, and remembers what it left behind."""

    route: Route
    screen: Screen
    page_sizes: set[Slot] = field(default_factory=set)
    changes: list[str] = field(default_factory=list)
    """What was done, as sentences that repeat no value."""
    left: set[str] = field(default_factory=set)
    left_words: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)
    """New names of path parameters."""

    def leave(self, text: str, change: str) -> None:
        self.left.add(text)
        self.left_words |= stems(text)
        if change not in self.changes:
            self.changes.append(change)

    def is_left(self, name: str) -> bool:
        return name in self.left or self.screen.hits_name(name)

    def echoes(self, text: str) -> bool:
        """The text was made from something that was left behind, as `get_ann` is from `/users/ann`."""
        return not self.left_words.isdisjoint(stems(text))

    def has_private_origin(self) -> bool:
        """As `ann.storage.example` is. The site's own host is what the manifest is about."""
        labels = set(host_of(self.route.origin).split(".")[:-2]) - set(host_of(self.route.site).split("."))
        return any(map(self.screen.hits_name, labels))

    def path(self) -> str:
        segments = self.route.path.split("/")
        private = self._private_segments(segments)
        for index in private:
            self.leave(unquote(segments[index]), "A path segment that is your data became a parameter.")
        taken = {*parameter_names(self.route.path), *(param.name for param in self.route.params)}
        for index, segment in enumerate(segments):
            placeholder = PLACEHOLDER.fullmatch(segment)
            if index in private:
                segments[index] = f"{{{_fresh_name(taken)}}}"
            elif placeholder and (self.echoes(placeholder[1]) or self.screen.hits_name(placeholder[1])):
                self.renamed[placeholder[1]] = _fresh_name(taken)
                segments[index] = f"{{{self.renamed[placeholder[1]]}{placeholder[2]}}}"
        return "/".join(segments)

    def _private_segments(self, segments: list[str]) -> set[int]:
        literals = [unquote(PLACEHOLDER.sub("", segment)) for segment in segments]
        private = {index for index, text in enumerate(literals) if text and self._is_private_segment(text)}
        for first, last in spans(len(literals)):
            run = literals[first : last + 1]
            if len(run) > 1 and all(run) and self.screen.is_data("/".join(run)):
                private.update(i for i in range(first, last + 1) if not self.screen.is_structure(literals[i]))
        return private

    def _is_private_segment(self, text: str) -> bool:
        return self.screen.is_a_title(text) or self.screen.hits_name(text)

    def params(self, path: str) -> list[Param]:
        known = {self.renamed.get(p.name, p.name): p.schema for p in self.route.params if p.place == "path"}
        sealed = {self.renamed.get(c.slot.name, c.slot.name) for c in self.route.credentials if c.slot.place == "path"}
        copies = [
            Param(place="path", name=name, schema=self.schema(known.get(name, STRING)), required=True)
            for name in parameter_names(path)
            if name not in sealed
        ]
        for param in self.route.params:
            if param.place == "path":
                continue
            if param.name != WHOLE_BODY and self.screen.hits_name(param.name):
                self.leave(param.name, "A parameter whose name is your data was withheld.")
                continue
            copies.append(
                Param(
                    place=param.place,
                    name=param.name,
                    schema=self.schema(param.schema),
                    required=param.required,
                    default=param.default if self._is_constant(param) else None,
                    json_encoded=param.json_encoded,
                )
            )
        return copies

    def _is_constant(self, param: Param) -> bool:
        """A generated client needs a page size, `X-Api-Version: v2` and `grant_type=password`. No manifest has them."""
        value = param.default
        if not isinstance(value, str):
            return isinstance(value, int) and Slot(param.place, param.name) in self.page_sizes
        is_protocol = param.place == "header" or self.route.role == "sign_in"
        return is_protocol and self.screen.is_structure(value) and not self.screen.hits_name(value)

    def schema(self, schema: Schema) -> Schema:
        keys = self._data_keys(schema)
        for key in keys:
            self.leave(key, "Keys that are your data became a map.")
        fields = {name: self.schema(child) for name, child in schema.properties.items() if name not in keys}
        values = self.schema(schema.values) if schema.values else None
        if keys:
            first, *others = (self.schema(schema.properties[key]) for key in keys)
            values = first if values is None and all(other == first for other in others) else UNKNOWN
        return Schema(
            types=schema.types,
            format=schema.format,
            properties=fields,
            required=schema.required.intersection(fields),
            items=self.schema(schema.items) if schema.items else None,
            values=values,
        )

    def _data_keys(self, schema: Schema) -> set[str]:
        """Where `ann` is a key among others with values like its own, those are data too, seen elsewhere or not."""
        hits = set(filter(self.screen.hits_name, schema.properties))
        if (hits or any(map(self.screen.is_a_title, schema.properties))) and is_uniform(schema):
            hits.update(name for name in schema.properties if not self.screen.is_structure(name))
        return hits

    def answers(self) -> dict[int, Answer]:
        return {
            status: Answer(self.media_type(answer.media_type), self.schema(answer.schema))
            for status, answer in self.route.answers.items()
        }

    def media_type(self, recorded: str) -> str:
        bare = recorded.partition(";")[0].strip().lower()
        return bare if MEDIA_TYPE.fullmatch(bare) else ""

    def slot(self, slot: Slot) -> Slot | None:
        if slot.place == "path":
            return Slot("path", self.renamed.get(slot.name, slot.name))
        return None if any(map(self.is_left, (slot.name, *slot.inner))) else slot

    def credentials(self) -> list[Credential]:
        """The pointers are made anew, since a stored one may name more than its slot does."""
        copies = []
        for credential in self.route.credentials:
            slot = self.slot(credential.slot)
            if slot is None:
                self.leave(credential.slot.name, "A credential whose name is your data was withheld.")
                continue
            keeps_prefix = SCHEME_PREFIX.fullmatch(credential.prefix) and not self.screen.hits_name(credential.prefix)
            shared = SharedCredential(slot=slot, kind=credential.kind, prefix=credential.prefix if keeps_prefix else "")
            copies.append(shared.in_our_vault(self.route.site, self.route.origin))
        return copies


def _fresh_name(taken: set[str]) -> str:
    name = next(name for n in range(1, len(taken) + 2) if (name := f"name{n if n > 1 else ''}") not in taken)
    taken.add(name)
    return name
