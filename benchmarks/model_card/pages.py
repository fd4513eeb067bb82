"""The card, and a page of longer tables for each section."""

import platform
import re
from pathlib import Path
from string import Template

from benchmarks.markdown import table_text
from radvqa.sources.declaration import declaration_of

GENERATED = "<!-- Written by `python -m benchmarks.model_card`. Change that, not this page. -->"
# The card's headings, each with the sections whose headline tables go under it.
_PLACES = {"results": ("accuracy", "labels", "anatomy", "findings", "questions"), "declining": ("declining",)}


def markdown(tables):
    parts = [(table_text(table.title, table.headers, table.rows), table.note) for table in tables]
    return "\n\n".join(filter(None, (text for part in parts for text in part)))


def write_section(card, name, title, tables):
    opening = (
        f"Model `{card.model.manifest.fingerprint}`, on the {card.split} splits. Shares are in %, with 95% "
        "intervals. The [model card](../model-card.md) has the totals and the command."
    )
    longer = markdown(table for table in tables if not table.headline)
    path = card.options.docs / "model-card" / f"{name}.md"
    path.write_text(f"{GENERATED}\n# {title}\n\n{opening}\n\n{longer}\n", encoding="utf-8")


def write_card(card, titles, tables):
    """`titles` and `tables` are by section."""
    manifest = card.model.manifest
    declarations = {name: declaration_of(name) for name in manifest.trained_on["datasets"]}
    credits = (f"| `{name}` | {each.credit} | {each.licence} |" for name, each in declarations.items())
    headlines = {
        place: markdown(table for name in names for table in tables[name] if table.headline)
        for place, names in _PLACES.items()
    }
    text = Template(Path(__file__).with_name("card.md").read_text("utf-8")).substitute(
        headlines,
        fingerprint=manifest.fingerprint,
        megabytes=round(sum((card.model.folder / name).stat().st_size for name in manifest.files) / 1e6),
        split=card.split,
        processor=_processor(),
        pictures=f"{len(card.pictures):,}",
        credits="\n".join(credits),
        sections="; ".join(f"[{title}](model-card/{name}.md)" for name, title in titles.items()),
    )
    (card.options.docs / "model-card.md").write_text(f"{GENERATED}\n{text}", encoding="utf-8")


def _processor():
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor()
