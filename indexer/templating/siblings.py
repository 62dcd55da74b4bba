"""Comparing the calls beneath two words at one node."""

from collections.abc import Iterable, Sequence, Set

from trodden.content import schemas
from trodden.content.selectors import operation_of, presumed
from trodden.indexer.templating.trie import Walker, is_placeholder
from trodden.model.evidence import Shape
from trodden.model.schema import UNKNOWN, Schema

ALIKE = 0.75
UNLIKE = 0.4
_SMALLEST_SKELETON = 8
_MOST_COMPARED = 200


def answer_alike(ones: Sequence[Walker], others: Sequence[Walker]) -> bool | None:
    """Whether calls that differ only at this segment are answered alike. None where no pair tells."""
    verdicts = {
        _compare(one.shape, other.shape)
        for one in ones[:_MOST_COMPARED]
        for other in others[:_MOST_COMPARED]
        if _same_but_here(one, other)
    }
    return False if False in verdicts else True if True in verdicts else None


def show_different_screens(ones: Sequence[Walker], others: Sequence[Walker]) -> bool:
    """Whether there are pages that differ only at this segment, and each such pair shows different screens."""
    pairs = [
        (one.shape, other.shape)
        for one in ones[:_MOST_COMPARED]
        for other in others
        if one.shape.skeleton and other.shape.skeleton and _same_but_here(one, other)
    ]
    return bool(pairs) and all(are_different_screens(*pair) for pair in pairs)


def fits_beneath(word: str, group: Sequence[Walker], known: Sequence[Walker], is_the_sites: bool) -> bool:
    """Whether a word with no evidence of its own is one more value of the parameter that its siblings fill."""
    alike = answer_alike(group, known)
    beneath = {walker.rest[1] for walker in known if len(walker.rest) > 1 and not is_placeholder(walker.rest[1])}
    shares_a_branch = any(walker.rest[1] in beneath for walker in group if len(walker.rest) > 1)
    if not any(character.isalnum() for character in word.replace("%", "")):
        return shares_a_branch or alike is True  # A wildcard, such as `~` or `-`.
    if is_the_sites or alike is False:
        return False
    if word.isalpha() and all(is_placeholder(walker.rest[0]) for walker in known):
        return shares_a_branch  # Beside numbers or hashes, a word is more likely a shortcut, such as `newest`.
    return alike is True or shares_a_branch or (_only_failed(group) and not word.isalpha())


def _only_failed(group: Iterable[Walker]) -> bool:
    return all(walker.shape.answers.keys() == {404} for walker in group)


def _same_but_here(one: Walker, other: Walker) -> bool:
    return (
        (one.shape.method, one.shape.operation) == (other.shape.method, other.shape.operation)
        and _presumed_action(one.shape) == _presumed_action(other.shape)
        and len(one.rest) == len(other.rest)
        and all(
            a == b or is_placeholder(a) or is_placeholder(b) for a, b in zip(one.rest[1:], other.rest[1:], strict=True)
        )
    )


def _presumed_action(shape: Shape) -> str:
    return operation_of(presumed(shape.variant, shape.segments))


def _compare(one: Shape, other: Shape) -> bool | None:
    if one.skeleton and other.skeleton:
        # One template can have two layouts, so unlike pages do not disprove it.
        big_enough = min(len(one.skeleton), len(other.skeleton)) >= _SMALLEST_SKELETON
        return (big_enough and overlap(one.skeleton, other.skeleton) >= ALIKE) or None
    if overlap(_body_fields(one), _body_fields(other)) < UNLIKE:
        return False
    mine, theirs = answer_of(one), answer_of(other)
    if not (schemas.says_something(mine) and schemas.says_something(theirs)):
        return None
    if overlap(schemas.outline(mine, 1), schemas.outline(theirs, 1)) < UNLIKE:
        return False
    return True if overlap(schemas.outline(mine), schemas.outline(theirs)) >= ALIKE else None


def are_different_screens(one: Shape, other: Shape) -> bool:
    """Whether most of even the smaller page is missing from the other. An empty list is a part of a full one."""
    smaller = min(len(one.skeleton), len(other.skeleton))
    return smaller > 0 and len(one.skeleton & other.skeleton) < UNLIKE * smaller


def answer_of(shape: Shape) -> Schema:
    return next((answer.schema for status, answer in shape.answers.items() if 200 <= status < 300), UNKNOWN)


def _body_fields(shape: Shape) -> Set[str]:
    return shape.inputs["body"].properties.keys()


def overlap[T](one: Set[T], other: Set[T]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0
