"""The one training loop: epochs, progress, validation, the best weights, and resuming."""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LRScheduler, ReduceLROnPlateau
from tqdm import tqdm

from radvqa.errors import ModelError
from radvqa.files import written_whole

Batch = TypeVar("Batch")


@dataclass
class History:
    """Mean losses, one an epoch."""

    train: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)

    @property
    def epochs_since_best(self) -> int:
        return len(self.validation) - 1 - self.validation.index(min(self.validation))


@dataclass
class Training(Generic[Batch]):
    """One run. `batches` gives an epoch's batches, drawing its randomness from PyTorch's generator.

    With `validate`, the model ends with the weights of its lowest validation loss. A plateau `scheduler`
    steps on that loss, any other on every batch. With `checkpoint`, a stopped run goes on.
    """

    name: str
    model: nn.Module
    optimizer: torch.optim.Optimizer
    batches: Callable[[], Iterable[Batch]]
    loss: Callable[[Batch], Tensor]
    epochs: int
    seed: int = 0
    validate: Callable[[], float] | None = None
    scheduler: LRScheduler | None = None
    patience: int | None = None
    max_gradient_norm: float | None = None
    checkpoint: Path | None = None
    checkpoint_every: int = 1

    def run(self) -> History:
        history, best = self._resume()
        done = len(history.train)
        with tqdm(desc=self.name, total=self.epochs, initial=done, unit="epoch", mininterval=2) as progress:
            for epoch in range(done, self.epochs):
                if self.patience and history.validation and history.epochs_since_best >= self.patience:
                    break
                # Seeding each epoch makes a resumed run the same as an unbroken one.
                torch.manual_seed(self.seed * 100_003 + epoch)
                history.train.append(self._train_epoch(progress))
                if self.validate:
                    history.validation.append(self._validation_loss(self.validate))
                    if history.epochs_since_best == 0:
                        best = {name: value.clone() for name, value in self.model.state_dict().items()}
                if (epoch + 1) % self.checkpoint_every == 0:
                    self._save(history, best)
                progress.update()
        if best:
            self.model.load_state_dict(best)
        self.model.eval()
        return history

    def _train_epoch(self, progress: "tqdm[NoReturn]") -> float:
        self.model.train()
        losses = []
        for batch in self.batches():
            self.optimizer.zero_grad()
            loss = self.loss(batch)
            torch.autograd.backward(loss)
            if self.max_gradient_norm:
                nn.utils.clip_grad_norm_(self.model.parameters(), self.max_gradient_norm)
            self.optimizer.step()
            if self.scheduler and not isinstance(self.scheduler, ReduceLROnPlateau):
                self.scheduler.step()
            losses.append(loss.detach())
            if len(losses) % 100 == 0:
                progress.set_postfix(batch=len(losses))
        mean = torch.stack(losses).mean().item()
        if not math.isfinite(mean):
            raise ModelError(f"{self.name}: the loss is no longer finite; lower the learning rate")
        progress.set_postfix(loss=f"{mean:.3f}", refresh=False)
        return mean

    def _validation_loss(self, validate: Callable[[], float]) -> float:
        self.model.eval()
        with torch.no_grad():
            loss = validate()
        if isinstance(self.scheduler, ReduceLROnPlateau):
            self.scheduler.step(loss)
        return loss

    def _save(self, history: History, best: dict[str, Tensor]) -> None:
        if self.checkpoint is None:
            return
        state = {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "scheduler": self.scheduler.state_dict() if self.scheduler else None,
            "history": json.dumps(vars(history)),
            "best": best,
        }
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(self.checkpoint) as partial:
            torch.save(state, partial)

    def _resume(self) -> tuple[History, dict[str, Tensor]]:
        if self.checkpoint is None or not self.checkpoint.exists():
            return History(), {}
        state = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        if self.scheduler:
            self.scheduler.load_state_dict(state["scheduler"])
        return History(**json.loads(state["history"])), state["best"]


def shuffled_batches(count: int, size: int) -> list[Tensor]:
    """Indices of `count` rows in random batches."""
    return list(torch.split(torch.randperm(count), size))


def warmup_cosine(optimizer: torch.optim.Optimizer, steps: int) -> LRScheduler:
    warmup = max(1, steps // 20)
    return torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warmup, (1 + math.cos(math.pi * step / steps)) / 2)
    )


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return device


def plot_losses(history: History, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for label, losses in vars(history).items():
        if losses:
            axes.plot(range(1, len(losses) + 1), losses, label=label)
    axes.set(xlabel="epoch", ylabel="loss")
    axes.legend()
    figure.savefig(path, dpi=100)
