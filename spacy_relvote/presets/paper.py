"""The systems of the paper's Table 5."""

from .blocks import Block, layer, misc

_CNN = layer("CNN")
_BIDIRECT, _FORWARD, _BACKWARD = (
    layer("GRU", direction=each) for each in ("bidirectional", "forward", "backward")
)


def _plain(**networks: Block) -> Block:
    """A committee with a voter for each network."""
    voters = {
        name: layer("Voter", words=layer("Words"), networks={name: network})
        for name, network in networks.items()
    }
    return layer("Committee", voters=voters)


def _hybrid_voting(**networks: Block) -> Block:
    """Each network votes twice: alone, and with a log-linear layer."""
    plain = _plain(**networks)["voters"]
    hybrids = {
        f"hybrid_{n}": {**each, "log_linear": layer("LogLinear")} for n, each in plain.items()
    }
    return layer("Committee", voters=plain | hybrids)


BEST = _hybrid_voting(cnn=_CNN, gru=_BIDIRECT)
# The paper has name tags too, which need a corpus that was converted with them.
SEMEVAL_FEATURES = {"pos": misc("Attribute", attribute="TAG"), "wordnet": misc("WordNet")}

COMMITTEES = {
    "paper-cnn": _plain(cnn=_CNN),
    "paper-bidirect": _plain(gru=_BIDIRECT),
    "paper-forward": _plain(gru=_FORWARD),
    "paper-backward": _plain(gru=_BACKWARD),
    "paper-vote-bidirect": BEST,
    "paper-vote-backward": _hybrid_voting(cnn=_CNN, gru=_BACKWARD),
    "paper-stack-forward": _hybrid_voting(stack=layer("Stack", lower=_CNN, upper=_FORWARD)),
}
