"""Frozen word vectors: a word2vec file as in the papers, or vectors computed from a hub text encoder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from radvqa.errors import DataError, ModelError
from radvqa.metrics.captions import tokenize
from radvqa.papers.cache import cached, weights_hash

TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 200
# The papers' files hold millions of words, commonest first. This many fit in 400 MB.
WORD_LIMIT = 500_000
_ELEMENT_SIZE = 0.5


class WordVectors:
    """Lower-case words, and a row of `matrix` for each."""

    def __init__(self, words: Sequence[str], matrix: Tensor) -> None:
        self.words, self.matrix = list(words), matrix
        self._rows = {word: row for row, word in enumerate(words)}

    def vector(self, token: str) -> Tensor:
        """The mean over the known words in `token`, which may carry punctuation. Zero if there are none."""
        rows = [self._rows[word] for word in tokenize(token) if word in self._rows]
        return self.matrix[rows].sum(dim=0) / max(len(rows), 1)

    def nearest(self, word: str, k: int) -> list[str]:
        """The `k` other words of highest cosine similarity. An unknown word has none."""
        if word not in self._rows:
            return []
        similarity = self.matrix @ self.matrix[self._rows[word]] / self._norms
        rows = similarity.topk(min(k + 1, len(self.words))).indices.tolist()
        return [self.words[row] for row in rows if self.words[row] != word][:k]

    def restricted_to(self, words: Iterable[str]) -> "WordVectors":
        kept = sorted(self._rows.keys() & words)
        return WordVectors(kept, self.matrix[[self._rows[word] for word in kept]])

    @cached_property
    def _norms(self) -> Tensor:
        norms: Tensor = torch.linalg.vector_norm(self.matrix, dim=1)
        return norms.clamp(min=1e-12)


@dataclass(frozen=True)
class VectorSource:
    """The first `limit` words of a word2vec `file`, or with no file the hub's text encoder.

    With `own_words`, it gives only the words of the texts that it is loaded for.
    """

    file: Path | None = None
    limit: int = WORD_LIMIT
    own_words: bool = False

    @property
    def description(self) -> str:
        source = f"{self.file.name}, first {self.limit} words" if self.file else TEXT_ENCODER
        return f"{source}, the questions' own words" if self.own_words else source

    def load(self, texts: Iterable[str]) -> WordVectors:
        """Computed vectors cover every word of `texts`."""
        words = {word for text in texts for word in tokenize(text)}
        vectors = read_word2vec(self.file, self.limit) if self.file else compute_vectors(words)
        return vectors.restricted_to(words) if self.own_words else vectors


def read_word2vec(path: Path, limit: int = WORD_LIMIT) -> WordVectors:
    """The first `limit` words of a file in word2vec's format: binary if named .bin or .bin.gz, else text."""
    try:
        from gensim.models import KeyedVectors
    except ModuleNotFoundError:
        raise DataError("--word-vectors needs gensim: pip install gensim") from None

    binary = path.name.lower().endswith((".bin", ".bin.gz"))
    try:
        # An absolute path, or gensim might take the name for an address.
        keyed = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=binary, limit=limit, unicode_errors="replace"
        )
    except (ValueError, EOFError) as error:
        form = "binary" if binary else "text (a binary file's name must end in .bin)"
        raise DataError(f"{path}: not word2vec {form}: {str(error)[:100]}") from None
    rows: dict[str, int] = {}
    for row, key in enumerate(keyed.index_to_key):
        # Of "CT" and "ct", the commoner stands for both. Punctuation and the like make no substitutes.
        if key and tokenize(key) == [key.lower()]:
            rows.setdefault(key.lower(), row)
    if not rows:
        raise DataError(f"{path}: holds no words")
    return WordVectors(list(rows), torch.from_numpy(keyed.vectors[list(rows.values())]))


def compute_vectors(words: Iterable[str], name: str = TEXT_ENCODER) -> WordVectors:
    """Encode `words` and the encoder's own whole words, each alone, and keep 200 principal components."""
    from transformers import AutoModel, AutoTokenizer

    try:
        tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    except OSError as error:
        raise ModelError(f"{name} cannot be downloaded: {str(error).splitlines()[0]}") from None
    fingerprint = weights_hash(encoder)

    def mean_states(batch: list[str]) -> Tensor:
        inputs = tokenizer(batch, padding=True, truncation=True, max_length=16, return_tensors="pt")
        mask = inputs["attention_mask"][..., None]
        states: Tensor = (encoder(**inputs).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)
        return states

    def encode(group: list[str]) -> Tensor:
        starts = range(0, len(group), 512)
        content = "\n".join(group).encode()
        return cached(fingerprint, content, lambda: torch.cat([mean_states(group[s:][:512]) for s in starts]))

    lexicon = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha())
    extra = sorted(set(words) - set(lexicon))
    known = encode(lexicon)
    states = torch.cat([known, encode(extra)]) if extra else known
    axes = torch.linalg.eigh(known.T.cov()).eigenvectors[:, -DIMENSIONS:]
    matrix = torch.nn.functional.normalize((states - known.mean(dim=0)) @ axes)
    return WordVectors(lexicon + extra, matrix * _ELEMENT_SIZE * DIMENSIONS**0.5)
