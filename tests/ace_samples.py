"""Invented documents in the layout of ACE 2005."""

import re

# `[id TYPE the {head} of it]` is a mention. Mentions nest, and `{}` belongs to the innermost.
_MARKUP = re.compile(r"(<[^>]*>|\[\w+ [A-Z]+ |[]{}])")

STORY = """<TURN>
<SPEAKER>[s PER {HOST}]</SPEAKER>
[a PER The {chief} of [b ORG {Brill &amp; Sons}]] flew
to [c GPE {Tarnow}]. [d PER {She}] met [e PER [f PER {her}] {brother}] there.
</TURN>"""
STORY_RELATIONS = [("ORG-AFF", "a", "b"), ("PHYS", "a", "c"), ("PER-SOC", "e", "f")]


def write_document(folder, name, body=STORY, relations=STORY_RELATIONS, *, lower_case=False):
    """Write the `.sgm` and `.apf.xml` files, and return the path of the second."""
    marked = f"<DOC>\n<DOCID> {name} </DOCID>\n<BODY>\n<TEXT>\n{body}\n</TEXT>\n</BODY>\n</DOC>\n"
    sgm, text, opened, entities = "", "", [], []
    for piece in _MARKUP.split(marked):
        if piece.startswith("["):
            opened.append([*piece[1:].split(), len(text)])
        elif piece in ("{", "}"):
            opened[-1].append(len(text))
        elif piece == "]":
            id, type, start, *head = opened.pop()
            entities.append(entity(id, type, text, (start, len(text)), head))
        else:
            sgm += piece
            text += "" if piece.startswith("<") else piece
    folder.mkdir(parents=True, exist_ok=True)
    stem = name.lower() if lower_case else name
    (folder / f"{stem}.sgm").write_bytes(sgm.encode())
    path = folder / f"{stem}.apf.xml"
    path.write_bytes(annotation(name, *entities, *(relation(*each) for each in relations)).encode())
    return path


def annotation(name, *elements):
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">\n'
        f'<source_file><document DOCID="{name}">{"".join(elements)}</document></source_file>'
    )


def entity(id, type, text, extent, head):
    parts = "".join(
        f'<{tag}><charseq START="{start}" END="{end - 1}">{text[start:end]}</charseq></{tag}>'
        for tag, (start, end) in (("extent", extent), ("head", head))
    )
    mention = f'<entity_mention ID="{id}" TYPE="NOM">{parts}</entity_mention>'
    return f'<entity ID="E-{id}" TYPE="{type}">{mention}</entity>\n'


def relation(type, first, second):
    return (
        f'<relation TYPE="{type}"><relation_mention ID="{first}-{second}">'
        f'<relation_mention_argument REFID="{first}" ROLE="Arg-1"/>'
        f'<relation_mention_argument REFID="{second}" ROLE="Arg-2"/>'
        "</relation_mention></relation>\n"
    )
