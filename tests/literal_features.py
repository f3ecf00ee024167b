"""The features of one pair, written out token by token: the oracle for `spacy_relvote.features`."""

from functools import cache
from itertools import groupby, pairwise

import numpy as np
from spacy.strings import get_string_id

from spacy_relvote import get_head
from spacy_relvote.features.wordnet import BUNDLED

KINDS = {"NOUN": 1, "PROPN": 1, "PRON": 1, "NUM": 1, "DET": 1, "VERB": 2, "AUX": 2, "ADP": 3}
KINDS |= {"ADJ": 4, "ADV": 5, "SCONJ": 6, "PART": 7}
MODIFIERS = {"det", "predet", "poss", "nmod:poss", "amod", "nmod", "compound", "nummod"}
MODIFIERS |= {"quantmod", "advmod", "aux", "auxpass", "aux:pass", "neg"}
BOUNDARY = 1


def head_of(span):
    return get_head(span) or min(reversed(span), key=lambda token: len(list(token.ancestors)))


def dependency_path(first, second):
    """The path as (token, slope): 1 going up, 0 at the top, -1 coming down."""
    up, down = [first, *first.ancestors], [second, *second.ancestors]
    top = next((token for token in up if token in down), None)
    if top is None:
        return [(first, 1), (second, -1)]
    rising = [(token, 1) for token in up[: up.index(top)]]
    return [*rising, (top, 0), *((token, -1) for token in reversed(down[: down.index(top)]))]


class Chunked:
    """A Doc's chunks: the head token of each, and every token's chunk number and tag."""

    def __init__(self, doc):
        owners = []
        for token in doc:
            while token.dep_ in MODIFIERS and token.head.i > token.i:
                token = token.head
            owners.append(token.i)
        filled = list(owners)
        for i in range(1, len(doc) - 1):
            if owners[i - 1] == owners[i + 1]:
                filled[i] = owners[i + 1]
        self.heads, self.numbers, self.tags = [], [], []
        for owner, members in groupby(filled):
            kind = KINDS.get(doc[owner].pos_, 0)
            for place, _ in enumerate(members):
                self.numbers.append(len(self.heads))
                self.tags.append(kind and 2 * kind - (place == 0))
            self.heads.append(doc[owner])

    def head(self, token):
        return self.heads[self.numbers[token.i]]

    def kind(self, token):
        return KINDS.get(self.head(token).pos_, 0)

    def governor(self, token, kind):
        above = [token, *token.ancestors]
        return next((t.i for t in above if self.kind(t) == kind and self.head(t) == t), None)


def token_keys(doc, mentions, blocks):
    """For each token feature's config block, a list of keys for each token."""
    keys = {}
    for name, block in blocks.items():
        if "attribute" in block:
            keys[name] = [[getattr(token, block["attribute"].lower())] for token in doc]
        elif block["@misc"] == "spacy-relvote.WordNet.v1":
            keys[name] = [_wordnet_keys(token) for token in doc]
        else:
            assert block["@misc"] == "spacy-relvote.ArgumentTypes.v1"
            keys[name] = [[0]] * len(doc)
            for mention in sorted(mentions, key=len, reverse=True):
                keys[name][mention.start : mention.end] = [[mention.label]] * len(mention)
    return keys


def _wordnet_keys(token):
    senses, supersenses, hypernyms = _wordnet()
    part = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a"}.get(token.pos_)
    synset = senses.get((token.lower_, part), 0)
    keys = [supersenses[synset]]
    while synset and len(keys) <= 12:
        keys.append(synset + 45)
        synset = hypernyms[synset]
    return keys


@cache
def _wordnet():
    data = {name: array.tolist() for name, array in np.load(BUNDLED).items()}
    forms = zip(bytes(data["words"]).decode().split("\n"), map(chr, data["parts"]), strict=True)
    return dict(zip(forms, data["synsets"], strict=True)), data["supersenses"], data["hypernyms"]


def atoms(m1, m2, mentions, chunks, token_features=None):
    """Each atom as a number, a tuple of tuples (a sequence), a list (a bag) or None."""
    doc, h1, h2 = m1.doc, head_of(m1), head_of(m2)
    found = {}
    for n, mention, head in ((1, m1, h1), (2, m2, h2)):
        words = [token.orth for token in doc[mention.start : head.i + 1]]
        found[f"HM{n}"] = head.orth
        found[f"WM{n}"] = words
        found[f"WM{n}ALL"] = tuple((word,) for word in words)
        found[f"ET{n}"] = get_string_id(mention.label_) + 1
        found[f"ML{n}"] = {"PROPN": 2, "PRON": 3}.get(head.pos_, 1)
        found[f"DW{n}"] = BOUNDARY if head.head == head else head.head.orth
        found[f"DC{n}"] = [child.orth for child in head.children]
        extent = set(range(mention.start, mention.end))
        extents = [set(range(other.start, other.end)) for other in mentions]
        nesting = any(e < extent for e in extents) + 2 * any(e > extent for e in extents)
        found[f"OV{n}"] = nesting or None
    found["NSB"] = sum(token.is_sent_start for token in doc[h1.i + 1 : h2.i + 1]) or None
    found["M1>M2"] = 1 + (m1.start <= m2.start and m2.end <= m1.end)
    found["M1<M2"] = 1 + (m2.start <= m1.start and m1.end <= m2.end)
    found["OV12"] = found["M1>M2"] - 1 + 2 * (found["M1<M2"] - 1) or None
    others = [m for m in mentions if m is not m1 and m is not m2]
    found["NMB"] = 1 + sum(h1.i <= m.start < h2.i for m in others)
    found["SameNP"] = 1 + (chunks.kind(h1) == 1 and chunks.head(h1) == chunks.head(h2))
    for name, kind in (("SamePP", 3), ("SameVP", 2)):
        governor = chunks.governor(h1, kind)
        found[name] = 1 + (governor is not None and governor == chunks.governor(h2, kind))

    between = [token.orth for token in doc[h1.i + 1 : h2.i]]
    found |= zip(("WBNULL", "WBFL", "WBF", "WBL", "WBO", "SEQWB"), _between(between), strict=True)
    found["NWB"] = 1 + len(between)
    found["BIGRAM"] = [_combine((a.orth, b.orth)) for a, b in pairwise(doc[h1.i : h2.i + 1])]
    found |= zip(("BM1F", "BM1L", "AM2F", "AM2L"), _around(doc, h1.i, h2.i), strict=True)

    c1, c2 = chunks.numbers[h1.i], chunks.numbers[h2.i]
    phrases = [(KINDS.get(t.pos_, 0) + 1, t.orth) for t in chunks.heads[c1 + 1 : c2]]
    names = ("CPHBNULL", "CPHBFL", "CPHBF", "CPHBL", "CPHBO", "CHNKHB")
    found |= zip(names, _between([word for _, word in phrases]), strict=True)
    found["CPP"] = tuple((kind,) for kind, _ in phrases)
    found["CPPH"] = tuple(phrases) if len(phrases) <= 2 else None
    names = ("CPHBM1F", "CPHBM1L", "CPHAM2F", "CPHAM2L")
    found |= zip(names, _around(chunks.heads, c1, c2), strict=True)

    path = dependency_path(h1, h2)
    found["POSPATH"] = tuple((t.pos, t.tag, slope + 2) for t, slope in path)
    found["WORDPATH"] = tuple((t.orth, slope + 2) for t, slope in path)
    found["RELPATH"] = tuple((t.dep if slope else 0, slope + 2) for t, slope in path)
    for name in ("POSPATH", "WORDPATH", "RELPATH"):
        found[f"IN{name}"] = found[name][1:-1]
    found["DEPPATH"] = tuple(
        (t.dep if slope else 0, 0 if t in (h1, h2) else t.orth) for t, slope in path
    )
    found["PTP"] = tuple((kind + 1,) for kind, _ in groupby(chunks.kind(t) for t, _ in path))
    found["TOP"] = next((t.orth for t, slope in path if slope == 0), None)
    for name, keys in (token_features or {}).items():
        for n, head in ((1, h1), (2, h2)):
            found[f"{name}.HEAD{n}"], found[f"{name}.ALL{n}"] = keys[head.i][0], keys[head.i]
        found[f"{name}.PATH"] = [keys[token.i][0] for token, _ in path[1:-1]]
    return found


def feature_keys(found, templates):
    keys = []
    for template in templates:
        *fixed, last = (found[part] for part in template.split("+"))
        for value in last if isinstance(last, list) else [last]:
            if all(fixed) and value and (key := _key(template, *fixed, value)):
                keys.append(key)
    return keys


def _between(words):
    several = len(words) > 1
    return (
        None if words else 1,
        words[0] if len(words) == 1 else None,
        words[0] if several else None,
        words[-1] if several else None,
        words[1:-1],
        tuple((word,) for word in words),
    )


def _around(tokens, first, second):
    sentence = tokens[first].sent
    for place in (first - 1, first - 2, second + 1, second + 2):
        inside = 0 <= place < len(tokens) and sentence.start <= tokens[place].i < sentence.end
        yield tokens[place].orth if inside else BOUNDARY


@cache
def _key(template, *values):
    """The stored key of a feature. Cached, so that a benchmark pays only for a look-up."""
    numbers = [_sequence(value) if isinstance(value, tuple) else value for value in values]
    return _combine((get_string_id(template), *numbers)) if all(numbers) else None


def _sequence(items):
    return sum(_combine(item) * 0xC2B2AE3D27D4EB4F**n for n, item in enumerate(items, 1)) % 2**64


def _combine(numbers):
    key = 0
    for number in numbers:
        key = (key * 0x9E3779B97F4A7C15 + number) % 2**64
    return key
