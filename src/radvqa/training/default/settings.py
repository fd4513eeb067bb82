"""The choices of the default recipe. The defaults made the bundled model."""

from dataclasses import dataclass

from radvqa.errors import ModelError


@dataclass(frozen=True)
class Settings:
    """Pretrained models are hub names or folders."""

    seed: int = 0
    image_model: str = "facebook/dinov2-small"
    text_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    teachers: tuple[str, ...] = ("google/siglip2-base-patch16-224", "facebook/dinov2-base")
    teacher_epochs: int = 12
    teacher_batch_size: int = 64
    teacher_rate: float = 5e-5
    epochs: int = 40
    rate: float = 2e-4
    batch_size: int = 96
    merge_after: int = 8
    # Merging earlier than in training makes the exported encoder quicker, and barely changes its answers.
    exported_merge_after: int = 7
    augmentation: float = 1.0
    imitation: float = 4.0
    blended_share: float = 0.25
    question_epochs: int = 5
    questions_an_epoch: int = 40_000
    generator_epochs: int = 12

    def __post_init__(self) -> None:
        for name in ("batch_size", "rate", "question_epochs"):
            if not getattr(self, name) > 0:
                raise ModelError(f"{name.replace('_', '-')} must be above 0")
