from itertools import combinations

import pytest

from spacy_relvote import RelvoteError
from spacy_relvote.pairs.generator import CandidateGenerator
from spacy_relvote.pairs.suggester import build_sentence_pairs

from .samples import random_doc


def literal_pairs(arguments, max_between):
    heads, starts, sentences = arguments.heads, arguments.starts, arguments.sentences
    numbers = range(len(heads))
    return [
        [a, b]
        for a, b in combinations(numbers, 2)
        if sentences[a] == sentences[b]
        and sum(heads[a] <= starts[c] < heads[b] for c in numbers if c not in (a, b)) <= max_between
    ]


@pytest.mark.parametrize("max_between", [0, 1, 3])
def test_counting_by_start_is_the_papers_rule(nlp, max_between):
    docs = [random_doc(nlp.vocab, seed) for seed in range(200)]

    def find(**settings):
        generator = CandidateGenerator(build_sentence_pairs(**settings), None, {})
        return generator(docs, ["DEP"], None)[0]

    by_start = find(max_between=max_between, count_by="start")
    assert by_start.pairs.tolist() == literal_pairs(by_start.arguments, max_between)
    if max_between < 3:
        assert by_start.pairs.tolist() != find(max_between=max_between).pairs.tolist()


def test_an_unknown_way_of_counting_is_refused():
    with pytest.raises(RelvoteError, match="'count_by' is 'end'"):
        build_sentence_pairs(count_by="end")
