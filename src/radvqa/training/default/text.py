"""The question encoder: a pruned MiniLM whose lower blocks stay frozen and whose upper ones learn intents."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from tokenizers import BertWordPieceTokenizer
from torch import Tensor, nn

from radvqa.facts.intent import FORMS, TOPICS
from radvqa.facts.vocabulary import VALUES
from radvqa.model.questions import MAX_TOKENS, open_tokenizer
from radvqa.training.default.layers import Block, pretrained_file, pretrained_weights

_FROZEN_BLOCKS, _TUNED_BLOCKS, _HEADS = 2, 3, 12
_COMMON_TOKENS = 8_500  # BERT's vocabulary is in order of frequency


class QuestionEncoder(nn.Module):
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
        self.frozen = nn.ModuleList(self._block(weights, i, 0.0) for i in range(_FROZEN_BLOCKS))
        self.requires_grad_(False)
        self.tuned = nn.ModuleList(
            self._block(weights, _FROZEN_BLOCKS + i, 0.1) for i in range(_TUNED_BLOCKS)
        )
        self.sentence = nn.Linear(self.width, len(TOPICS) + len(FORMS) + 1)
        self.roles = nn.Linear(self.width, 2 * len(VALUES))
        nn.init.constant_(self.roles.bias, -6.0)

    def _block(self, weights: dict[str, Tensor], index: int, drop: float) -> Block:
        block = Block(self.width, _HEADS, hidden=4 * self.width, norm_first=False, drop=drop)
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

    def words(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """The frozen blocks' states, which the free-form head reads."""
        states: Tensor = self.norm(nn.functional.embedding(ids, self.table) + self.positions[: ids.shape[1]])
        for block in self.frozen:
            states = block(states, mask)
        return states

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of topic, form and negation; logits of each value as asked and as premise; the words."""
        states = words = self.words(ids, mask)
        for block in self.tuned:
            states = block(states, mask)
        # A value is named by a few words anywhere, so its evidence is the strongest of any token.
        roles = self.roles(states)
        if mask is not None:
            roles = roles.masked_fill(~mask[..., None], -1e4)
        return self.sentence(states[:, 0]), roles.amax(1), words


def _is_common(index: int, token: str) -> bool:
    if token.startswith("[unused") or not token.isascii():
        return False
    return index < _COMMON_TOKENS or (token.startswith("##") and len(token) <= 4)
