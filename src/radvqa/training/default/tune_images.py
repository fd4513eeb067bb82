"""Tune the teachers on the facts, then the small encoder on the facts, the questions and the teachers."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.training.default.augment import Augmenter
from radvqa.training.default.corpus import Corpus, Vocabularies
from radvqa.training.default.free_head import FreeHead
from radvqa.training.default.imitation import Imitation
from radvqa.training.default.layers import half_precision
from radvqa.training.default.settings import Settings
from radvqa.training.default.vision import AXIS_SIZES, Dino, ImageModel, Seen, teacher_backbone
from radvqa.training.loop import History, Training, warmup_cosine

_HEAD_RATE, _LAYER_DECAY = 7e-4, 0.82
_WRONG_LABELS = 0.02  # caps what one wrong label can cost
_EVENNESS = 0.03  # spreads belief over the leaves that no label tells apart
_QUESTIONS_AN_IMAGE, _WITHHELD_SHARE = 10, 0.06


class Student(nn.Module):
    def __init__(self, settings: Settings, vocabularies: Vocabularies, word_width: int) -> None:
        super().__init__()
        backbone = Dino(settings.image_model, settings.merge_after)
        self.image = ImageModel(backbone, len(vocabularies.diagnoses))
        patch_count = backbone.side**2 // 4
        self.free = FreeHead(word_width, backbone.width, patch_count, len(vocabularies.answers))


def tune_teacher(
    name: str, corpus: Corpus, diagnoses: int, settings: Settings, checkpoint: Path
) -> ImageModel:
    torch.manual_seed(settings.seed)
    teacher = ImageModel(teacher_backbone(name), diagnoses).to(corpus.pixels.device)
    augment = Augmenter(corpus.pixels.device, settings.augmentation)

    def loss(batch: Tensor) -> Tensor:
        batch = batch.to(corpus.pixels.device, non_blocking=True)
        pixels = augment(corpus.pixels[batch], corpus.sideless[batch], corpus.reversible[batch])
        with half_precision(pixels.device):
            return _label_loss(teacher, teacher(pixels), corpus, batch)

    _fit(f"teacher {Path(name).name}", teacher, loss, corpus, settings, checkpoint, teaching=True)
    if corpus.pixels.is_cuda:
        teacher.backbone.bfloat16()  # autocast would convert frozen weights again on every step
    return teacher.requires_grad_(False)


def tune_student(
    student: Student, teachers: Sequence[ImageModel], corpus: Corpus, settings: Settings, checkpoint: Path
) -> History:
    device = corpus.pixels.device
    augment = Augmenter(device, settings.augmentation)
    imitation = Imitation(student.image, teachers, corpus.pixels, settings.imitation)

    def loss(images: Tensor) -> Tensor:
        batch = images.to(device, non_blocking=True)
        pixels = augment(corpus.pixels[batch], corpus.sideless[batch], corpus.reversible[batch])
        if teachers:
            # Blends of two images have no label, but show the student more of what the teachers know.
            some = pixels[: int(settings.blended_share * len(batch))]
            pixels = torch.cat(
                [pixels, some.lerp(some.roll(1, 0), 0.5 * torch.rand_like(some[:, :1, :1, :1]))]
            )
        with half_precision(pixels.device):
            seen = student.image(pixels)
            labelled = Seen(*(part[: len(batch)] for part in seen))
            total = _label_loss(student.image, labelled, corpus, batch)
            total += 1.5 * _free_loss(student.free, labelled.patches, corpus, images)
            if teachers:
                total += imitation.loss(seen, pixels)
        return total

    trained = nn.ModuleDict({"student": student, "adapters": imitation.adapters}).to(device)
    return _fit("image encoder", trained, loss, corpus, settings, checkpoint, teaching=False)


def _fit(
    name: str,
    model: nn.Module,
    loss: Callable[[Tensor], Tensor],
    corpus: Corpus,
    settings: Settings,
    checkpoint: Path,
    *,
    teaching: bool,
) -> History:
    epochs, rate, batch_size = (
        (settings.teacher_epochs, settings.teacher_rate, settings.teacher_batch_size)
        if teaching
        else (settings.epochs, settings.rate, settings.batch_size)
    )
    # Few images have free-form questions, so the student sees those twice an epoch.
    questioned = [index for index, rows in enumerate(corpus.rows_of_image) if len(rows) > 2 and not teaching]
    images = torch.tensor([*range(corpus.image_count), *questioned])
    others = corpus.image_count // 8

    def batches() -> Iterator[Tensor]:
        chosen = torch.cat([images, torch.randint(corpus.image_count, len(corpus.pixels), (others,))])
        yield from chosen[torch.randperm(len(chosen))].tensor_split(steps)

    steps = max(1, (len(images) + others) // batch_size)
    optimizer = torch.optim.AdamW(_rate_groups(model, rate), weight_decay=0.05, fused=True)
    return Training(
        name, model, optimizer, batches, loss, epochs, settings.seed,
        scheduler=warmup_cosine(optimizer, max(1, epochs * steps)), max_gradient_norm=2.0,
        checkpoint=checkpoint, checkpoint_every=max(1, epochs // 2) if corpus.pixels.is_cuda else 1,
    ).run()  # fmt: skip


def _rate_groups(model: nn.Module, top_rate: float) -> list[dict[str, object]]:
    """Lower blocks move less: they hold what pretraining learned of images in general."""
    groups: dict[float, list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        block = re.search(r"\.(?:blocks|layers)\.(\d+)\.", name)
        depth = int(block[1]) + 1 if block else 12 * bool(re.search("norm|head", name))
        rate = top_rate * _LAYER_DECAY ** (12 - depth) if "backbone" in name else _HEAD_RATE
        groups.setdefault(rate, []).append(parameter)
    return [{"params": parameters, "lr": rate} for rate, parameters in groups.items()]


def set_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Most labels are partial, so the loss is on the summed probability of the leaves that a label allows."""
    within = (logits.softmax(-1) * allowed).sum(-1)
    return -((1 - _WRONG_LABELS) * within + _WRONG_LABELS * allowed.float().mean(-1)).log()


def _label_loss(model: ImageModel, seen: Seen, corpus: Corpus, batch: Tensor) -> Tensor:
    radiology = corpus.radiology[batch]
    total = functional.binary_cross_entropy_with_logits(seen.radiology, radiology)
    for logits, allowed in zip(
        torch.split(seen.leaves, AXIS_SIZES, 1),
        torch.split(corpus.allowed[batch], AXIS_SIZES, 1),
        strict=True,
    ):
        unevenness = -(logits.log_softmax(-1) * allowed).sum(-1) / allowed.sum(-1)
        total = total + (set_loss(logits, allowed) + _EVENNESS * unevenness).mean()
    named = functional.cross_entropy(
        model.diagnosis_logits(seen.embedding), corpus.diagnosis[batch], ignore_index=-1, reduction="none"
    )
    return total + 0.4 * named.mean()


def _free_loss(head: FreeHead, patches: Tensor, corpus: Corpus, batch: Tensor) -> Tensor:
    rng = random.Random(int(torch.randint(2**31, ())))
    drawn = [
        (place, rng.choice(wordings), answer)
        for place, rows in enumerate(corpus.rows_of_image[image] for image in batch.tolist())
        for wordings, answer in rng.sample(rows, min(len(rows), _QUESTIONS_AN_IMAGE))
    ]
    if not drawn:
        return patches.new_zeros(())
    places, questions, answers = torch.tensor(drawn).to(patches.device, non_blocking=True).T
    shown = torch.rand(len(drawn), 1, 1, device=patches.device) > _WITHHELD_SHARE
    logits = head(corpus.words[questions].float(), patches[places] * shown, corpus.word_mask[questions])
    return functional.cross_entropy(logits, answers, label_smoothing=0.03)
