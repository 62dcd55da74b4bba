"""Copying a route part by part, with only the words that may be shared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast
from urllib.parse import unquote

from trodden.engine.jsonpath import EACH_VALUE, WILDCARDS, Json, JsonPath
from trodden.engine.templates import PLACEHOLDER, parameter_names
from trodden.model.edges import Source
from trodden.model.route import WHOLE_BODY, Answer, Automatic, Credential, FormField, Param, Place, Route, Slot
from trodden.model.schema import STRING, UNKNOWN, Schema
from trodden.model.urls import host_of
from trodden.model.words import split_words
from trodden.sharing.manifest import SharedCredential
from trodden.sharing.screening.names import name_parts, without_format
from trodden.sharing.screening.screen import Screen, spans
from trodden.sharing.screening.words import is_plural, stems
from trodden.sharing.validity import MEDIA_TYPE, SCHEME_PREFIX

_WORDS_OF_A_SLUG = 3
_PUNCTUATION = re.compile(r"[(),;=']+")


@dataclass
class RouteCopier:
    """Copies a route part by part, and remembers what it left behind."""

    route: Route
    screen: Screen
    page_sizes: set[Slot] = field(default_factory=set)
    changes: list[str] = field(default_factory=list)
    """What was done, as sentences that repeat no value."""
    left_words: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)
    """New names of path parameters."""

    def leave(self, text: str, change: str) -> None:
        self.left_words |= stems(text)
        if change not in self.changes:
            self.changes.append(change)

    def echoes(self, text: str) -> bool:
        """Whether the text was made from something that was left behind, as `get_ann` is from `/users/ann`."""
        return not self.left_words.isdisjoint(stems(text))

    def may_share_origin(self, *, serves_the_site: bool) -> bool:
        """Whether the host's name is the site's own, which `ann.storage.example` is not shown to be."""
        labels = set(host_of(self.route.origin).split(".")[:-2]) - set(host_of(self.route.site).split("."))
        return all(
            label.isdigit() or self.screen.may_share(label) or (serves_the_site and not self.screen.hits_name(label))
            for label in labels
        )

    def path(self) -> str:
        segments = self.route.path.split("/")
        private = self._private_segments(segments)
        for index in private:
            self.leave(unquote(segments[index]), "A path segment that may be your data became a parameter.")
        taken = {*parameter_names(self.route.path), *(param.name for param in self.route.params)}
        for index, segment in enumerate(segments):
            if index in private:
                segments[index] = f"{{{_fresh_name(taken)}}}"
                continue
            for name, spans_segments in PLACEHOLDER.findall(segment):
                if self.echoes(name) or not self.screen.may_share(name):
                    self.renamed[name] = _fresh_name(taken)
                    new = f"{{{self.renamed[name]}{spans_segments}}}"
                    segments[index] = segments[index].replace(f"{{{name}{spans_segments}}}", new)
        return "/".join(segments)

    def _private_segments(self, segments: list[str]) -> set[int]:
        literals = [unquote(PLACEHOLDER.sub("", segment)) for segment in segments]
        private = {
            index for index, text in enumerate(literals) if not self._may_share_segment(text, literals[index - 1])
        }
        for first, last in spans(len(literals)):
            run = literals[first : last + 1]
            if len(run) > 1 and all(run) and self.screen.is_data("/".join(run)):
                private.update(i for i in range(first, last + 1) if not self.screen.is_structure(literals[i]))
        return private

    def _may_share_segment(self, text: str, before: str) -> bool:
        """Whether a literal segment is the site's own.

        A slug's words may each be common, so the site must have the whole of it. After `/users`, a word of the site's
        menus may be a user's name.
        """
        for name in filter(None, _PUNCTUATION.split(without_format(text))):
            name = name.lstrip(":.")
            is_slug = " " in name or (len(split_words(name)) >= _WORDS_OF_A_SLUG and "-" in name)
            if (is_slug and not self.screen.is_structure(name)) or not self.screen.may_share(
                name, in_menus=not is_plural(before)
            ):
                return False
        return True

    def may_share_name(self, name: str) -> bool:
        """Whether an input's name may be shared. Each part of `hours[ann]` is judged by itself."""
        return name == WHOLE_BODY or all(map(self.screen.may_share, name_parts(name)))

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
            if not self.may_share_name(param.name):
                self.leave(param.name, "A parameter whose name may be your data was withheld.")
                continue
            copies.append(
                Param(
                    place=param.place,
                    name=param.name,
                    schema=self.schema(param.schema),
                    required=param.required,
                    default=param.default if self._is_constant(param) else None,
                    json_encoded=param.json_encoded,
                    rison_encoded=param.rison_encoded,
                    field=self._field(param.field),
                )
            )
        return copies

    def _is_constant(self, param: Param) -> bool:
        """Whether a generated client needs its value: a page size, `X-Api-Version: v2` or `grant_type=password`."""
        value = param.default
        if not isinstance(value, str):
            return isinstance(value, int) and Slot(param.place, param.name) in self.page_sizes
        is_protocol = param.place == "header" or self.route.role == "sign_in"
        return is_protocol and self.screen.is_structure(value) and not self.screen.hits_name(value)

    def schema(self, schema: Schema) -> Schema:
        keys = sorted(name for name in schema.properties if not self.may_share_name(name))
        for key in keys:
            self.leave(key, "Keys that may be your data became a map.")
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

    def answers(self) -> dict[int, Answer]:
        return {
            status: Answer(
                self.media_type(answer.media_type),
                self.schema(answer.schema),
                marks=self._marks(answer),
                login_signs=answer.login_signs,
                confirmations=answer.confirmations,
            )
            for status, answer in self.route.answers.items()
        }

    def automatic(self) -> Iterator[Automatic]:
        """The patterns of values that are made afresh, and the constants that are the site's own words."""
        for each in self.route.automatic:
            if self.slot(each.slot) and (each.source == "generated" or self._is_sites_value(each.value)):
                yield each

    def _marks(self, answer: Answer) -> tuple[tuple[JsonPath, Json], ...] | None:
        marks = answer.marks or ()
        shared = (mark for mark in marks if self.json_path(mark[0]) == mark[0] and self._is_sites_value(mark[1]))
        return tuple(shared) or None

    def _is_sites_value(self, value: Json) -> bool:
        if isinstance(value, str) and not value.isdecimal():
            return not value or (self.screen.is_structure(value) and not self.screen.hits_name(value))
        return value is None or isinstance(value, bool) or str(value) in ("0", "1", "2", "200")

    def _field(self, field: FormField | None) -> FormField | None:
        """How a form shows a parameter, without its label. Only a button keeps its values, which say what it does."""
        buttons = field.options if field and field.type == "submit" else ()
        options = tuple((value, "") for value, _ in buttons if self._is_sites_value(value))
        repeats = field.repeats if field and not self.screen.hits_name(field.repeats) else ""
        return field and FormField(
            field.type, "", options if len(options) == len(buttons) else (), field.must_be_picked, repeats
        )

    def json_path(self, path: JsonPath) -> JsonPath:
        return tuple(step if step in WILDCARDS or self.may_share_name(step) else EACH_VALUE for step in path)

    def source(self, source: Source) -> Source | None:
        if source.place == "request":
            slot = self.slot(Slot(cast(Place, source.path[0]), source.path[1]))
            return Source("request", (slot.place, slot.name)) if slot else None
        if source.place in ("row", "cell"):  # Their selectors may quote a row's own words.
            return None
        if source.place == "body":
            return Source("body", self.json_path(source.path), source.piece)
        return None if any(map(self.screen.hits_name, source.path)) else source

    def media_type(self, recorded: str) -> str:
        bare = recorded.partition(";")[0].strip().lower()
        return bare if MEDIA_TYPE.fullmatch(bare) else ""

    def slot(self, slot: Slot) -> Slot | None:
        if not slot.name:  # The whole of a form.
            return slot
        if slot.place == "path":
            return Slot("path", self.renamed.get(slot.name, slot.name))
        if slot.place in ("header", "cookie"):  # Only code names these.
            return None if self.screen.hits_name(slot.name) else slot
        return slot if self.may_share_name(slot.name) and self.json_path(slot.inner) == slot.inner else None

    def credentials(self) -> list[Credential]:
        """The credentials with new pointers, since a stored one may name more than its slot does."""
        copies = []
        for credential in self.route.credentials:
            slot = self.slot(credential.slot)
            if slot is None:
                self.leave(credential.slot.name, "A credential whose name may be your data was withheld.")
                continue
            keeps_prefix = SCHEME_PREFIX.fullmatch(credential.prefix) and not self.screen.hits_name(credential.prefix)
            shared = SharedCredential(slot=slot, kind=credential.kind, prefix=credential.prefix if keeps_prefix else "")
            copies.append(shared.in_our_vault(self.route.site, self.route.origin))
        return copies


def _fresh_name(taken: set[str]) -> str:
    name = next(name for n in range(1, len(taken) + 2) if (name := f"name{n if n > 1 else ''}") not in taken)
    taken.add(name)
    return name
