"""BLEU, METEOR, ROUGE-L and CIDEr from the COCO caption evaluation package (Chen et al., 2015)."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

METRICS = ("BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "METEOR", "ROUGE-L", "CIDEr")

Scores = dict[str, float | None]


def tokenize(text: str) -> list[str]:
    """Lower-case words, much as the package's Penn tokenizer gives them, but with no need of Java."""
    return re.findall(r"\w+(?:[-/.]\w+)*|(?<=\w)'s\b", text.lower().replace("\u2019", "'"))


class CaptionScorer:
    """Keep one for many runs: METEOR's Java process takes seconds and a gigabyte to start.

    Where METEOR cannot run, its score is None and `meteor_missing` says why.
    """

    def __init__(self, *, meteor: bool = True) -> None:
        self.meteor_missing = _java_problem() if meteor else "it was turned off"

    def score(self, written: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
        """Corpus scores as the package gives them. Papers print them times 100."""
        # One by one, since the package's own COCOEvalCap downloads CoreNLP.
        from pycocoevalcap.bleu.bleu import Bleu
        from pycocoevalcap.cider.cider import Cider
        from pycocoevalcap.rouge.rouge import Rouge

        ours, theirs = {}, {}
        for row, (text, accepted) in enumerate(zip(written, references, strict=True)):
            ours[row] = [" ".join(tokenize(text))]
            theirs[row] = [" ".join(tokenize(reference)) for reference in accepted]
        values = [
            *Bleu(4).compute_score(theirs, ours, verbose=0)[0],
            self._meteor_score(theirs, ours),
            Rouge().compute_score(theirs, ours)[0],
            Cider().compute_score(theirs, ours)[0],
        ]
        return {name: None if v is None else float(v) for name, v in zip(METRICS, values, strict=True)}

    @cached_property
    def _meteor(self) -> Any:
        from pycocoevalcap.meteor.meteor import Meteor

        return Meteor()

    def _meteor_score(self, theirs: dict[int, list[str]], ours: dict[int, list[str]]) -> float | None:
        if self.meteor_missing:
            return None
        try:
            return float(self._meteor.compute_score(theirs, ours)[0])
        except (OSError, ValueError):
            # The package keeps its lock and its unsent input when it fails, and would then hang on exit.
            self._meteor.lock.release()
            with suppress(OSError):
                self._meteor.meteor_p.stdin.close()
            self.meteor_missing = "its Java process stopped (it needs about 1 GB of memory)"
            return None


def _java_problem() -> str | None:
    # macOS has a `java` on the path even when no Java is installed.
    if shutil.which("java") and subprocess.run(["java", "-version"], capture_output=True).returncode == 0:
        return None
    return "it needs Java, and there is no working 'java' on the path"
