"""The question decoder in NumPy: a GRU whose every step sees the image, a category and a latent."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from radvqa.model.generating.sentences import WordTree
from radvqa.model.runtime import Floats
from radvqa.results import DATASET_CATEGORIES

LATENT_WIDTH = 8
# A request for any question of a category; for its most typical one; or for the most typical of all.
REQUESTS = (*DATASET_CATEGORIES, *(f"typical {category}" for category in (*DATASET_CATEGORIES, "question")))


class Decoder:
    """`weights` are the state of `training.generator.network.QuestionNetwork`."""

    def __init__(self, weights: Mapping[str, Floats], tree: WordTree) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self._tree = tree
        word_width = self._weights["words.weight"].shape[1]
        of_word, self._of_context = np.split(self._weights["gru.weight_ih_l0"].T, [word_width])
        self._word_gates = self._weights["words.weight"] @ of_word + self._weights["gru.bias_ih_l0"]

    def context(self, embedding: Floats, beliefs: Floats, requests: list[int], latents: Floats) -> Floats:
        seen = np.concatenate([self._linear("image", embedding / np.linalg.norm(embedding)), beliefs])
        summed = self._linear("scene", seen) + self._weights["requests.weight"][requests]
        mixed = self._linear("mix", np.maximum(summed + self._linear("latent", latents), 0))
        context: Floats = np.tanh(mixed).astype(np.float32)
        return context

    def step(self, state: Floats, words: NDArray[np.int32], context: Floats) -> tuple[Floats, Floats]:
        """The next state and the next word's logits. Word 0 starts a sentence."""
        given = np.split(self._word_gates[words] + context @ self._of_context, 3, axis=1)
        recurrent = state @ self._weights["gru.weight_hh_l0"].T + self._weights["gru.bias_hh_l0"]
        kept = np.split(recurrent, 3, axis=1)
        reset, update = (0.5 + 0.5 * np.tanh((given[gate] + kept[gate]) / 2) for gate in (0, 1))
        state = update * state + (1 - update) * np.tanh(given[2] + reset * kept[2])
        return state, self._linear("out", state)

    def write(
        self, context: Floats, open_nodes: NDArray[np.bool_], rng: np.random.Generator | None
    ) -> list[int]:
        """Each row's last node, reached through its open ones. Without `rng`, the likeliest words."""
        tree, rows = self._tree, np.arange(len(context))
        nodes = np.zeros(len(context), np.int32)
        state = np.zeros((len(context), self._weights["gru.weight_hh_l0"].shape[1]), np.float32)
        while True:
            children = tree.children[nodes[rows]]
            possible = open_nodes[rows[:, None], children]
            going = possible.any(1)
            if not going.any():
                return [int(node) for node in nodes if node]
            rows, children, possible = rows[going], children[going], possible[going]
            state, logits = self.step(state[going], tree.word_at[nodes[rows]], context[rows])
            scores = np.where(possible, np.take_along_axis(logits, tree.word_at[children], 1), -np.inf)
            if rng:
                scores[possible] += rng.gumbel(size=possible.sum())
            nodes[rows] = children[np.arange(len(rows)), scores.argmax(1)]

    def _linear(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
