"""The choices of the default recipe. Pretrained models are hub names or folders."""

from dataclasses import dataclass

from radvqa.errors import ModelError


@dataclass(frozen=True)
class EncoderSettings:
    """`frozen` lower blocks do not learn. The first `small_share` of the epochs show smaller pictures."""

    seed: int = 0
    image_model: str = "facebook/dinov2-small"
    epochs: int = 13
    rate: float = 2e-4
    batch_size: int = 20
    merge_after: int = 6
    frozen: int = 3
    small_share: float = 0.55

    def __post_init__(self) -> None:
        for name in ("batch_size", "rate"):
            if not getattr(self, name) > 0:
                raise ModelError(f"{name.replace('_', '-')} must be above 0")


@dataclass(frozen=True)
class AnswerSettings:
    seed: int = 0
    text_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    answer_epochs: int = 24
