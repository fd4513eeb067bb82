"""The text encoder: the two lowest blocks of a MiniLM, frozen, with its vocabulary cut down."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from tokenizers import BertWordPieceTokenizer
from torch import Tensor, nn

from radvqa.model.questions import MAX_TOKENS, open_tokenizer
from radvqa.training.default.layers import Block, pretrained_file, pretrained_weights

_BLOCKS, _HEAD_WIDTH = 2, 32
_COMMON_TOKENS = 8_500  # BERT's vocabulary is in order of frequency


class TextNetwork(nn.Module):
    """Keeps the commonest tokens, short word pieces, and every token of `texts`."""

    def __init__(self, name: str, texts: Iterable[str]) -> None:
        super().__init__()
        weights = pretrained_weights(name)
        source = pretrained_file(name, "vocab.txt")
        tokens = Path(source).read_text(encoding="utf-8").splitlines()
        used = {
            i for encoding in BertWordPieceTokenizer(source).encode_batch(list(texts)) for i in encoding.ids
        }
        kept = [i for i, token in enumerate(tokens) if i in used or _is_common(i, token)]
        self.vocabulary = [tokens[i] for i in kept]
        self.tokenizer = open_tokenizer(self.vocabulary)
        table = weights["embeddings.word_embeddings.weight"][kept]
        self.width = table.shape[1]
        self.table = nn.Parameter(table)
        positions = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        self.positions = nn.Parameter(positions + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(self.width, eps=1e-12)
        self.norm.load_state_dict(
            {kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")}
        )
        self.blocks = nn.ModuleList(self._block(weights, index) for index in range(_BLOCKS))
        self.requires_grad_(False)

    def _block(self, weights: dict[str, Tensor], index: int) -> Block:
        block = Block(self.width, self.width // _HEAD_WIDTH, hidden=4 * self.width, norm_first=False)
        block.load(
            weights, f"encoder.layer.{index}.", "attention.self",
            norm1="attention.output.LayerNorm", norm2="output.LayerNorm",
            project="attention.output.dense", expand="intermediate.dense", contract="output.dense",
        )  # fmt: skip
        return block

    def tokenize(self, texts: Sequence[str]) -> Tensor:
        """Token ids, padded with 0."""
        rows = [torch.tensor(encoding.ids) for encoding in self.tokenizer.encode_batch(list(texts))]
        return nn.utils.rnn.pad_sequence(rows, batch_first=True)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        states: Tensor = self.norm(nn.functional.embedding(ids, self.table) + self.positions[: ids.shape[1]])
        for block in self.blocks:
            states = block(states, mask)
        return {"words": states}


def _is_common(index: int, token: str) -> bool:
    if token.startswith("[unused") or not token.isascii():
        return False
    return index < _COMMON_TOKENS or (token.startswith("##") and len(token) <= 4)
