"""Parsing users' XML. ElementTree's own parser would expand the entities that a file declares."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat


def parse_xml(content: str | bytes, *, advice: str, may_name_dtd: bool = False) -> Element:
    """No DTD is loaded. `advice` is what to do about a file that is not well formed."""

    def refuse_entity(name: str, *_: object) -> None:
        raise ValueError(f"it declares the XML entity '{name}'; write the text in its place")

    def check_dtd(name: str, address: str | None, *_: object) -> None:
        # With such a DTD, expat leaves an unknown entity out of an attribute without a word.
        if address and not may_name_dtd:
            raise ValueError("it names a DTD, which is not loaded; remove the DOCTYPE")

    def qualify(name: str) -> str:
        return "{" + name if "}" in name else name

    builder = TreeBuilder()
    parser = expat.ParserCreate(namespace_separator="}")
    parser.StartElementHandler = lambda tag, attributes: builder.start(
        qualify(tag), {qualify(name): value for name, value in attributes.items()}
    )
    parser.EndElementHandler = lambda tag: builder.end(qualify(tag))
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = check_dtd
    parser.EntityDeclHandler = refuse_entity
    parser.SkippedEntityHandler = lambda name, _: builder.data(f"&{name};")
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"not well-formed XML ({error}); {advice}") from error
    return builder.close()
