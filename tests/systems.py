"""Committees that between them use every setting of the model."""

from .samples import block, cnn, committee, gru, voter

OFF = {"max_norm": 0.0}
TOKEN_FEATURES = {
    "tag": {"@misc": "spacy-relvote.Attribute.v1", "attribute": "TAG"},
    "types": {"@misc": "spacy-relvote.ArgumentTypes.v1"},
}


def every_kind_of_voter():
    """The pipe's settings. Without max-norm, one step of SGD shows the gradients."""
    pooled = {"pooling": ["max", "head", "words"], **OFF}
    frozen = voter(gru(margin=1, columns=["step", "types", "offset2"], **pooled))
    frozen["words"]["tune"] = False
    model = committee(
        cnn=voter(cnn(**OFF)),
        centred=voter(cnn(input="path", columns=["arcs", "on_path", "step", "tag"], **pooled)),
        forward=voter(gru("forward", columns=[], **OFF)),
        backward=voter(gru("backward", **OFF), log_linear=True),
        plain=voter({**gru(input="path", **pooled), **block("FF")}),
        frozen=frozen,
        ensemble=voter(cnn(window_widths=[1, 4], **OFF), gru(**OFF), log_linear=True),
        stack=voter(block("Stack", lower=cnn(window_widths=[1, 4]), upper=gru(**pooled))),
        log_linear=voter(log_linear=True),
        lstm=voter(block("LSTM", width=4, hidden_width=6)),
    )
    features = {"@misc": "spacy-relvote.Features.v1", "max_offset": 4, "margin": 5}
    return {"model": model, "features": {**features, "token_features": TOKEN_FEATURES}}
