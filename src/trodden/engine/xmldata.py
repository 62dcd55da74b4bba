"""XML as data, and data as XML again.

An element is its text or else an object: children by their local names, a repeated one as a list, attributes as
`@name`, and any text beside those under the element's own name. A SOAP envelope is looked through.
"""

from dataclasses import dataclass, field
from typing import Any, TypeAlias
from xml.parsers import expat

Layout: TypeAlias = list[Any]
"""An element without its data: `[tag, attributes, children]`. It keeps the order and namespaces that servers check."""

_DEEPEST_ELEMENT = 48
_STRUCTURAL_ATTRIBUTES = frozenset({"type", "mustUnderstand", "encodingStyle", "actor", "role", "schemaLocation"})
_XML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})


@dataclass(slots=True)
class XmlElement:
    tag: str
    attributes: dict[str, str]
    children: list["XmlElement"] = field(default_factory=list)
    text: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return local_name(self.tag)


def local_name(tag: str) -> str:
    return tag.rpartition(":")[2]


def parse_xml(text: str) -> XmlElement | None:
    """The root element. None unless the text is well-formed, declares no entities and is not too deep."""
    open_elements = [XmlElement("", {})]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > _DEEPEST_ELEMENT:
            raise ValueError
        open_elements[-1].children.append(element := XmlElement(tag, attributes))
        open_elements.append(element)

    def refuse(*_: object) -> None:
        raise ValueError

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda data: open_elements[-1].text.append(data)
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(text.lstrip(), True)
    except (expat.ExpatError, ValueError):
        return None
    return open_elements[0].children[0]


def soap_payload(root: XmlElement) -> XmlElement | None:
    """The element in a SOAP envelope's body, which names the operation."""
    is_soap = root.name == "Envelope" and any("soap" in value for value in root.attributes.values())
    return next((each.children[0] for each in root.children if is_soap and each.name == "Body" and each.children), None)


def xml_answer(root: XmlElement) -> Any:
    """What an answer says. A SOAP fault is `{"Fault": …}`."""
    payload = soap_payload(root) or root
    return {"Fault": _element_value(payload)} if payload.name == "Fault" else _element_value(payload)


def with_lists(value: Any, shape: Any) -> Any:
    """An answer with a list wherever its learned shape has one. XML does not mark a list of one item, or of none."""
    if isinstance(value, list) or isinstance(shape, list):
        items = value if isinstance(value, list) else [] if value in (None, "") else [value]
        return [with_lists(item, shape[0] if isinstance(shape, list) else shape) for item in items]
    if not isinstance(shape, dict) or not (isinstance(value, dict) or (isinstance(value, str) and not value.strip())):
        return value
    shapes = {name.removesuffix("?"): child for name, child in shape.items()}
    absent: dict[str, Any] = {name: [] for name, child in shapes.items() if isinstance(child, list)}
    fields = absent | value if isinstance(value, dict) else absent
    return {name: with_lists(child, shapes.get(name)) for name, child in fields.items()} or None


def xml_fields(root: XmlElement) -> dict[str, Any]:
    """A request's fields: those of its root, or those of a SOAP message's header and operation."""
    payload = soap_payload(root)
    holders = [*(each for each in root.children if each.name == "Header"), payload] if payload else [root]
    return {name: value for holder in holders for name, value in _element_fields(holder).items()}


def _element_value(element: XmlElement) -> Any:
    if any(name.endswith(":nil") and value in ("true", "1") for name, value in element.attributes.items()):
        return None
    if element.children or not all(map(_is_structural, element.attributes)):
        return _element_fields(element)
    return "".join(element.text)


def _element_fields(element: XmlElement) -> dict[str, Any]:
    grouped: dict[str, list[Any]] = {}
    for child in element.children:
        grouped.setdefault(child.name, []).append(_element_value(child))
    fields = {f"@{name}": value for name, value in element.attributes.items() if not _is_structural(name)}
    if (text := "".join(element.text)).strip():
        fields[element.name] = text
    return fields | {name: values[0] if len(values) == 1 else values for name, values in grouped.items()}


def _is_structural(attribute: str) -> bool:
    prefix, _, name = attribute.rpartition(":")
    return "xmlns" in (prefix, attribute) or (bool(prefix) and (name in _STRUCTURAL_ATTRIBUTES or name == "nil"))


def xml_layout(element: XmlElement) -> Layout:
    attributes = {
        name: value for name, value in element.attributes.items() if _is_structural(name) and not name.endswith(":nil")
    }
    children = {child.tag: child for child in element.children}
    return [element.tag, attributes, [xml_layout(child) for child in children.values()]]


def write_xml(layout: Layout, fields: dict[str, Any]) -> str:
    """The message with those fields. Raises ValueError for a name or a character that XML cannot hold."""
    tag, attributes, children = layout
    parts = {local_name(child[0]): child for child in children}
    if local_name(tag) == "Envelope" and "Body" in parts and parts["Body"][2]:
        in_header = {local_name(child[0]) for child in parts["Header"][2]} if "Header" in parts else set()
        header = {name: value for name, value in fields.items() if name in in_header}
        arguments = {name: value for name, value in fields.items() if name not in in_header}
        fields = {"Header": header or None, "Body": {local_name(parts["Body"][2][0][0]): arguments}}
    text = _written([tag, attributes, children], fields)
    if parse_xml(text) is None:
        raise ValueError("it holds a character that XML cannot")
    return f'<?xml version="1.0" encoding="utf-8"?>{text}'


def _written(layout: Layout, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return "".join(_written(layout, item) for item in value)
    tag, attributes, children = layout
    known = {local_name(child[0]): child for child in children}
    fields = dict(value) if isinstance(value, dict) else {}
    if not all(name.removeprefix("@").translate(str.maketrans("-.:", "___")).isidentifier() for name in fields):
        raise ValueError("it has a field whose name XML does not allow")
    text = value
    if isinstance(value, dict):
        text = "" if local_name(tag) in known else fields.pop(local_name(tag), "")
    attributes = attributes | {name[1:]: fields.pop(name) for name in list(fields) if name.startswith("@")}
    prefix = "".join((children[0][0] if children else tag).rpartition(":")[:2])
    known |= {name: [prefix + name, {}, []] for name in fields if name not in known}
    opening = "".join(f' {name}="{_xml_text(each)}"' for name, each in attributes.items() if each is not None)
    inside = "".join(_written(child, fields.get(name)) for name, child in known.items())
    return f"<{tag}{opening}>{_xml_text(text)}{inside}</{tag}>"


def _xml_text(value: Any) -> str:
    return (str(value).lower() if isinstance(value, bool) else str(value)).translate(_XML_ESCAPES)
