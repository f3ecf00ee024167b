"""One small document in every format, each written out as its tool does.

"Zoë Ray joined Acme." has the relation works_for from the person to the firm.
"""

import json

TEXT = "Café\nZoë Ray joined Acme."
WORDS = ["Café", "Zoë", "Ray", "joined", "Acme", "."]
PERSON, FIRM = {"start": 5, "end": 12}, {"start": 20, "end": 24}
EXPECTED = [("Zoë Ray", "works_for", "Acme")]


def lines(*items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def array(*items):
    return json.dumps(items, ensure_ascii=False, indent=1)


def region(id, start, end, label, text=TEXT):
    value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
    return {"id": id, "type": "labels", "from_name": "label", "to_name": "body", "value": value}


def arrow(head="p", tail="f", labels=("works_for",), direction="right"):
    ends = {"from_id": head, "to_id": tail}
    return {"type": "relation", **ends, "direction": direction, "labels": labels}


def task(*annotations, **fields):
    data = {"title": "A title that is longer than the text is", "review": TEXT}
    return {"id": 1, "data": data, "annotations": annotations, **fields}


def annotation(*arrows, **fields):
    regions = [region("p", 5, 12, "PERSON"), region("f", 20, 24, "ORG")]
    return {"result": [*arrows[:1], *regions, *arrows[1:]], **fields}


def doccano(text=TEXT, person=(5, 12), firm=(20, 24)):
    entities = [
        {"id": id, "label": label, "start_offset": start, "end_offset": end}
        for id, label, (start, end) in ((71, "ORG", firm), (0, "PERSON", person))
    ]
    relations = [{"id": 1, "from_id": 0, "to_id": 71, "type": "works_for"}]
    return {"id": 3, "text": text, "entities": entities, "relations": relations, "Comments": []}


NATIVE = {
    "text": TEXT,
    "spans": [{**PERSON, "label": "PERSON"}, {**FIRM, "label": "ORG"}],
    "relations": [{"head": 0, "tail": 1, "label": "works_for"}],
}
PRODIGY = {
    "text": TEXT,
    "_input_hash": 1,
    "answer": "accept",
    "tokens": [
        {"text": TEXT[start:end], "start": start, "end": end, "ws": True}
        for start, end in ((0, 4), (4, 5), (5, 8), (9, 12), (13, 19), (20, 24), (24, 25))
    ],
    "spans": [
        {**PERSON, "token_start": 2, "token_end": 3, "label": "PERSON"},
        {**FIRM, "token_start": 5, "token_end": 5, "label": "ORG"},
    ],
    "relations": [
        {"head": 3, "child": 5, "head_span": PERSON, "child_span": FIRM, "label": "works_for"}
    ],
}
TACRED = {
    "token": WORDS,
    **{"subj_start": 1, "subj_end": 2, "subj_type": "PERSON"},
    **{"obj_start": 4, "obj_end": 4, "obj_type": "ORG", "relation": "works_for"},
}
OPENNRE = {
    "token": WORDS,
    "h": {"name": "acme inc", "pos": [4, 5]},
    "t": {"name": "zoe", "pos": [1, 3]},
    "relation": "works_for(e2,e1)",
}
WEBANNO_HEADER = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Entity|identifier|value\n"
    "#T_RL=custom.Link|certain|kind|BT_custom.Entity\n\n\n"
)
ANN = "T1\tPERSON 5 12\tZoë Ray\nT2\tORG 20 24\tAcme\nR1\tworks_for Arg1:T1 Arg2:T2\t\n"

# For each format, the contents of its files.
FILES = {
    "jsonl": {"a.jsonl": lines(NATIVE)},
    "semeval": {"a.txt": '1\t"Café <e1>Zoë Ray</e1> joined <e2>Acme</e2>."\nworks_for(e1,e2)\n'},
    "spert": {
        "a.json": array(
            {
                "tokens": WORDS,
                "entities": [
                    {"type": "PERSON", "start": 1, "end": 3},
                    {"type": "ORG", "start": 4, "end": 5},
                ],
                "relations": [{"type": "works_for", "head": 0, "tail": 1}],
            }
        )
    },
    "dygie": {
        "a.json": lines(
            {
                "sentences": [WORDS[:1], WORDS[1:]],
                "ner": [[], [[1, 2, "PERSON"], [4, 4, "ORG"]]],
                "relations": [[], [[1, 2, 4, 4, "works_for"]]],
            }
        )
    },
    "tacred": {"a.json": array(TACRED)},
    "opennre": {"a.txt": lines(OPENNRE)},
    "docred": {
        "a.json": array(
            {
                "sents": [WORDS[:1], WORDS[1:]],
                "vertexSet": [
                    [{"sent_id": 1, "pos": [0, 2], "type": "PERSON"}],
                    [{"sent_id": 1, "pos": [3, 4], "type": "ORG"}],
                ],
                "labels": [{"h": 0, "t": 1, "r": "works_for", "evidence": []}],
            }
        )
    },
    "pubtator": {
        "a.txt": f"1|t|{TEXT[:4]}\n1|a|{TEXT[5:]}\n1\t5\t12\tZoë Ray\tPERSON\tP1\n"
        "1\t20\t24\tAcme\tORG\tO1\n1\tworks_for\tP1\tO1\n"
    },
    "bioc": {
        "a.json": lines(
            {
                "passages": [{"offset": 0, "text": TEXT}],
                "annotations": [
                    {
                        "id": 1,
                        "infons": {"type": "PERSON"},
                        "locations": [{"offset": 5, "length": 7}],
                    },
                    {
                        "id": 2,
                        "infons": {"type": "ORG"},
                        "locations": [{"offset": 20, "length": 4}],
                    },
                ],
                "relations": [
                    {"infons": {"type": "works_for"}, "nodes": [{"refid": 1}, {"refid": 2}]}
                ],
            }
        )
    },
    "bigbio": {
        "a.jsonl": lines(
            {
                "passages": [{"text": [TEXT], "offsets": [[0, len(TEXT)]]}],
                "entities": [
                    {"id": "a", "type": "PERSON", "text": ["Zoë Ray"], "offsets": [[5, 12]]},
                    {"id": "b", "type": "ORG", "text": ["Acme"], "offsets": [[20, 24]]},
                ],
                "relations": [{"type": "works_for", "arg1_id": "a", "arg2_id": "b"}],
            }
        )
    },
    "brat": {"a.ann": ANN, "a.txt": TEXT},
    "prodigy": {"a.jsonl": lines(PRODIGY)},
    "labelstudio": {"a.json": array(task(annotation(arrow())))},
    "doccano": {"a.jsonl": lines(doccano())},
    "ubiai": {
        "a.txt": array(
            {
                "document": TEXT,
                "tokens": [
                    {**PERSON, "text": "Zoë Ray", "token_start": 2, "entityLabel": "PERSON"},
                    {**FIRM, "text": "Acme", "token_start": 5, "entityLabel": "ORG"},
                ],
                "relations": [{"head": 2, "child": 5, "relationLabel": "works_for"}],
            }
        )
    },
    "conllu": {
        "a.conllu": "# global.columns = id form ner\n# relations = 2;3;5;5;works_for\n"
        "1\tCafé\tO\n2\tZoë\tB-PERSON\n3\tRay\tI-PERSON\n4\tjoined\tO\n5\tAcme\tB-ORG\n"
    },
    "webanno": {
        "a.tsv": WEBANNO_HEADER + "#Text=Café\n1-1\t0-4\tCafé\t_\t_\t_\t_\t_\t\n\n"
        "#Text=Zoë Ray joined Acme.\n"
        "2-1\t5-8\tZoë\t*[1]\tPERSON[1]\t_\t_\t_\t\n"
        "2-2\t9-12\tRay\t*[1]\tPERSON[1]\t_\t_\t_\t\n"
        "2-3\t13-19\tjoined\t_\t_\t_\t_\t_\t\n"
        "2-4\t20-24\tAcme\t*\tORG\tfalse\tworks\\_for\t2-1[1_0]\t\n"
        "2-5\t24-25\t.\t_\t_\t_\t_\t_\t\n"
    },
}


def write(folder, files):
    """Write the files, and return the path of the first."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files))


def relations(record):
    """Those between spans, then the facts, with each entity as its first mention."""
    texts = [record.text[each.start : each.end] for each in record.spans]
    names = [texts[each.mentions[0]] for each in record.entities or ()]
    return [
        (ends[each.head], each.label, ends[each.tail])
        for ends, links in ((texts, record.relations), (names, record.facts or ()))
        for each in links
    ]
