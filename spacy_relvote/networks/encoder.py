"""What every encoder provides, and the stack of two."""

from collections.abc import Callable, Sequence

from torch import Tensor, nn
from torch.nn import functional

from .sequences import Sequences


class Encoder(nn.Module):
    """Maps input columns to (sequences, longest, output_width) scores, as `Sequences.grid`.

    A token's state is `activate` of its scores. That is monotonic, so pooling can come first.
    """

    output_width: int

    def activate(self, scores: Tensor) -> Tensor:
        return scores

    def norm_limited(self) -> list[Tensor]:
        """The weights that max-norm applies to."""
        return []


class Stack(Encoder):
    """One encoder over the states of another (Nguyen & Grishman 2015, 2.2.2)."""

    def __init__(
        self, input_width: int, *, lower: Callable[[int], Encoder], upper: Callable[[int], Encoder]
    ) -> None:
        super().__init__()
        self.lower = lower(input_width)
        self.upper = upper(self.lower.output_width)
        self.output_width = self.upper.output_width

    def forward(self, columns: Sequence[Tensor], sequences: Sequences) -> Tensor:
        padded = self.lower(columns, sequences).flatten(end_dim=1)
        states = self.lower.activate(functional.embedding(sequences.cells, padded))
        return self.upper([states], sequences.unfactored)

    def activate(self, scores: Tensor) -> Tensor:
        return self.upper.activate(scores)

    def norm_limited(self) -> list[Tensor]:
        return [*self.lower.norm_limited(), *self.upper.norm_limited()]
