"""Published scores on the public test splits, each with the protocol that it was measured under."""

from typing import NamedTuple

from radvqa.datasets import slake, vqa_med, vqa_rad


class Published(NamedTuple):
    system: str
    scores: dict[str, float]
    protocol: str


_STRICT = "strict scores on all 500 questions"
# Its script looks for the key as a substring, so that "normal" and "not" both pass for "no".
_LLAVA_MED = "LLaVA-Med's protocol, which finds yes and no as substrings; from Med-MoE's Table 1"
_TUNED, _UNTUNED = f"fine-tuned on this dataset; {_LLAVA_MED}", f"zero-shot; {_LLAVA_MED}"


def _generative(system: str, recall: float, closed: float, protocol: str) -> Published:
    return Published(system, {"closed_accuracy": closed, "open_recall": recall}, protocol)


PUBLISHED = {
    vqa_med.NAME: (
        Published("Allaouzi et al. 2019", {"accuracy": 0.556, "bleu": 0.583}, _STRICT),
        Published("The challenge's winner", {"accuracy": 0.624, "bleu": 0.644}, _STRICT),
        Published("CGMVQA", {"accuracy": 0.640, "bleu": 0.659}, _STRICT),
        Published("MMBERT", {"accuracy": 0.672}, _STRICT),
    ),
    vqa_rad.NAME: (
        _generative("LLaVA 7B", 0.5000, 0.6507, _TUNED),
        _generative("LLaVA-Med 7B", 0.6152, 0.8419, _TUNED),
        _generative("Med-MoE (Phi2)", 0.5855, 0.8272, _TUNED),
        _generative("LLaVA-Med 7B", 0.3623, 0.6016, _UNTUNED),
    ),
    slake.NAME: (
        _generative("LLaVA 7B", 0.7818, 0.6322, _TUNED),
        _generative("LLaVA-Med 7B", 0.8308, 0.8534, _TUNED),
        _generative("Med-MoE (Phi2)", 0.8506, 0.8558, _TUNED),
        _generative("LLaVA-Med 7B", 0.4172, 0.4760, _UNTUNED),
    ),
}
