"""A page of images with generated and reference questions, like Figure 2 of Sarrouti et al."""

from itertools import islice
from pathlib import Path

import jinja2

from radvqa.datasets import by_image
from radvqa.evaluation.questions import QuestionEvaluation
from radvqa.images import Scan, read_image
from radvqa.images.encoding import thumbnail
from radvqa.redaction import redact

MAX_IMAGES = 100
_SIDE = 320

_NAME = "Generated questions"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ name }}</title>
<style>
body { font: 16px/1.4 system-ui, sans-serif; margin: 1.5rem; overflow-wrap: anywhere }
main { display: grid; gap: 2rem; grid-template-columns: repeat(auto-fill, minmax(16rem, 1fr)) }
figure, dd { margin: 0 }
img { width: 100%; height: 16rem; object-fit: contain; background: #000 }
dt { font-size: .8rem; color: #555; margin-top: .5rem }
.generated { color: #0b4fc4; font-weight: 600 }
</style>
<h1>Generated questions</h1>
<p>{{ title }}. {{ cards | length }} images are shown. For research, not for diagnosis.</p>
{% for note in notes %}<p>{{ note }}</p>{% endfor %}
<main>
{% for picture, generated, references in cards %}
<figure>
{% if picture %}<img alt="Image {{ loop.index }}" src="data:image/jpeg;base64,{{ picture }}">
{% else %}<p>Not shown: a name may be burned into this image.</p>{% endif %}
<figcaption><dl>
<dt>Generated</dt><dd class="generated">{{ generated or "(none)" }}</dd>
<dt>References</dt>{% for reference in references %}<dd>{{ reference }}</dd>{% endfor %}
</dl></figcaption>
</figure>
{% endfor %}
</main>
</html>
"""


def may_write(path: Path) -> bool:
    """Only an earlier page of this kind is replaced."""
    return not path.exists() or f"<title>{_NAME}</title>".encode() in path.read_bytes()


def write_page(path: Path, found: QuestionEvaluation, *, keep_text: bool = False) -> int:
    """One file that loads nothing, with the first MAX_IMAGES images. Says how many had text blacked out."""
    cards, redacted = [], 0
    for image, rows in islice(by_image(found.examples).items(), MAX_IMAGES):
        scan = read_image(image)
        if not (keep_text or scan.may_identify):
            picture, boxes = redact(scan)
            scan, redacted = Scan(picture, scan.header), redacted + bool(boxes)
        references = [found.examples[row].question for row in rows]
        cards.append((thumbnail(scan, _SIDE), found.written.plain[rows[0]], references))
    page = jinja2.Template(_PAGE, autoescape=True).render(
        name=_NAME, title=found.title, notes=found.notes, cards=cards
    )
    path.write_text(page, encoding="utf-8")
    return redacted
