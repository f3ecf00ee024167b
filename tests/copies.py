"""The ways to copy, store or change a Doc that its annotation must survive."""

import json
import pickle

from spacy.pipeline import merge_entities
from spacy.tokens import Doc, DocBin


def through_doc_bin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(doc.vocab))


def through_json(doc, extensions):
    return Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(extensions))))


def operations(extensions):
    return [
        through_doc_bin,
        lambda doc: through_json(doc, extensions),
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        Doc.copy,
        merge_entities,
        lambda doc: Doc.from_docs([Doc(doc.vocab, words=["Earlier", "text"]), doc]),
        lambda doc: doc[1:].as_doc(copy_user_data=True),
    ]
