import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_relvote import Relation, RelvoteError, TokenFeature
from spacy_relvote.features.wordnet import BUNDLED
from spacy_relvote.features.wordnet_database import extract

from .samples import blank_with_vectors, clause, clauses, cnn, committee, fit, initialized, voter

DEBIAN_WORDNET = Path("/usr/share/wordnet")

# Each synset: its word, its lexicographer file and its hypernym.
NOUNS = [
    ("entity", 3, None),
    ("animal", 5, "entity"),
    ("goose", 5, "animal"),
    ("fox", 5, "animal"),
    ("hen", 5, "animal"),
    ("tool", 6, "entity"),
    ("saw", 6, "tool"),
    ("drill", 6, "tool"),
    ("rake", 6, "tool"),
]


@spacy.registry.misc("tests.Initial.v1")
def build_initial():
    def read(batch, data):
        return np.array([ord(token.text[0]) for doc in batch.docs for token in doc])

    return TokenFeature(read)


@spacy.registry.misc("tests.TooShort.v1")
def build_too_short():
    return TokenFeature(lambda batch, data: np.ones(1))


def features(**blocks):
    return {"@misc": "spacy-relvote.Features.v1", "templates": [], "token_features": blocks}


@pytest.fixture
def wordnet(tmp_path):
    """A database in WordNet's layout, in which a synset's number is its place in the file."""
    folder, width = tmp_path / "dict", 64
    folder.mkdir()
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            (folder / name).touch()
    offsets = {word: f"{width * n:08d}" for n, (word, _, _) in enumerate(NOUNS)}
    lines = [
        f"{offsets[word]} {file:02d} n 01 {word} 0 "
        + (f"001 @ {offsets[above]} n 0000 |" if above else "000 |")
        for word, file, above in NOUNS
    ]
    (folder / "data.noun").write_bytes("".join(f"{x:{width - 1}}\n" for x in lines).encode())
    (folder / "index.noun").write_text("".join(f"{w} n 1 0 1 0 {o}\n" for w, o in offsets.items()))
    (folder / "noun.exc").write_text("geese goose\n")
    return folder


def seen(vocab, thing, label=None):
    doc = Doc(
        vocab,
        words=["Ada", "saw", thing],
        heads=[1, 1, 1],
        deps=["nsubj", "ROOT", "dobj"],
        pos=["PROPN", "VERB", "NOUN"],
        ents=["B-X", "O", "B-X"],
    )
    doc._.relations = [Relation(*doc.ents, label)] if label else []
    return doc


@pytest.mark.parametrize(
    "member", [voter(log_linear=True), voter(cnn(columns=["wn"]))], ids=["log-linear", "network"]
)
def test_wordnet_carries_to_new_words_and_is_stored_in_the_model(wordnet, tmp_path, member):
    nlp = blank_with_vectors()
    docs = [seen(nlp.vocab, word, "feeds") for word in ("fox", "hens")]
    docs += [seen(nlp.vocab, word, "holds") for word in ("saw", "drill")]
    block = {"@misc": "spacy-relvote.WordNet.v1", "path": str(wordnet)}
    if "words" in member:
        member["words"]["tune"] = False
    _, examples = initialized(nlp, docs, model=committee(only=member), features=features(wn=block))
    fit(nlp, examples)
    nlp.to_disk(tmp_path / "model")
    shutil.rmtree(wordnet)

    loaded = spacy.load(tmp_path / "model")
    found = {w: loaded(seen(loaded.vocab, w))._.relations[0].label for w in ("Geese", "rakes")}
    assert found == {"Geese": "feeds", "rakes": "holds"}


def test_wordnet_gives_the_supersense_and_every_ancestor(wordnet, nlp):
    block = {"@misc": "spacy-relvote.WordNet.v1", "path": str(wordnet)}
    docs = [seen(nlp.vocab, word, "x") for word in ("geese", "fox", "saw", "nothing")]
    pipe, _ = initialized(nlp, docs, features=features(wn=block))
    data = pipe.learned.schema.token_data["wn"]
    keys = pipe.extractor.token_features["wn"].read(pipe.predict(docs).candidates, data)
    goose, fox, saw, nothing = (set(row) - {0} for row in keys[2::3].tolist())
    assert [len(goose), len(goose & fox), len(goose & saw), len(nothing)] == [4, 3, 1, 0]
    assert not keys[1].any(), "'saw' is not a noun here"


@pytest.mark.skipif(not DEBIAN_WORDNET.is_dir(), reason="needs Debian's wordnet-base")
def test_the_packages_wordnet_is_the_extract_of_the_database():
    np.testing.assert_equal(dict(np.load(BUNDLED)), extract(DEBIAN_WORDNET))


def test_the_packages_wordnet_knows_inflections_and_kinds(nlp):
    docs = [seen(nlp.vocab, word, "x") for word in ("geese", "goose", "Hens", "hammer")]
    pipe, _ = initialized(nlp, docs, features=features(wn={"@misc": "spacy-relvote.WordNet.v1"}))
    data = pipe.learned.schema.token_data["wn"]
    keys = pipe.extractor.token_features["wn"].read(pipe.predict(docs).candidates, data)
    geese, goose, hens, hammer = keys[2::3].tolist()
    assert geese == goose != hens
    # WordNet numbers noun.animal 5 and noun.artifact 6, and the keys count from 1.
    assert [goose[0], hens[0], hammer[0]] == [6, 6, 7]


def test_a_missing_wordnet_is_named(nlp, tmp_path):
    block = {"@misc": "spacy-relvote.WordNet.v1", "path": str(tmp_path)}
    with pytest.raises(RelvoteError, match="no WordNet database"):
        initialized(nlp, clauses(nlp.vocab), features=features(wn=block))


def test_a_users_feature_alone_can_decide(nlp):
    docs = [seen(nlp.vocab, word, word[0]) for word in ("fig", "fan", "hat", "hut")]
    model = committee(only=voter(log_linear=True))
    config = features(Initial={"@misc": "tests.Initial.v1"})
    _, examples = initialized(nlp, docs, model=model, features=config)
    fit(nlp, examples)
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert [loaded(seen(loaded.vocab, w))._.relations[0].label for w in ("fog", "hip")] == [*"fh"]


def test_name_tags_are_read_from_their_span_group(nlp):
    def tagged(name):
        doc = seen(nlp.vocab, "it", name)
        doc.spans["names"] = [Span(doc, 2, 3, name)]
        return doc

    config = features(names={"@misc": "spacy-relvote.NameTags.v1"})
    model = committee(only=voter(log_linear=True))
    _, examples = initialized(nlp, [*map(tagged, "ABAB")], model=model, features=config)
    fit(nlp, examples)
    assert [nlp(tagged(name))._.relations[0].label for name in "AB"] == ["A", "B"]
    with pytest.raises(RelvoteError, match="--names"):
        nlp(seen(nlp.vocab, "it"))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"features": features(a={"@misc": "tests.TooShort.v1"})}, "gave 1 keys for 6 tokens"),
        ({"features": features(a={"attribute": "POS"})}, "needs a name"),
        ({"features": features(chunk={"@misc": "tests.Initial.v1"})}, "built-in column"),
        (
            {"features": features(a={"@misc": "spacy-relvote.Attribute.v1", "attribute": "x"})},
            "POS",
        ),
        ({"model": committee(only=voter(cnn(columns=["colour"])))}, "lists 'colour'"),
        ({"model": committee(only=voter(cnn(pooling=[])))}, "'pooling'"),
        ({"model": committee(only=voter(cnn(input="tree")))}, "sentence, path"),
    ],
)
def test_a_bad_setting_is_explained(nlp, config, message):
    with pytest.raises(RelvoteError, match=message):
        initialized(nlp, [clause(nlp.vocab)], **config)


def test_a_model_does_not_load_without_its_token_features(nlp):
    config = features(a={"@misc": "tests.Initial.v1"})
    pipe, _ = initialized(nlp, clauses(nlp.vocab), features=config)
    other, _ = initialized(blank_with_vectors(), clauses(nlp.vocab), features=features())
    with pytest.raises(RelvoteError, match="token features"):
        other.from_bytes(pipe.to_bytes())
