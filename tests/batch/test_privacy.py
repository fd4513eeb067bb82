import base64
import io
import re
import shutil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from radvqa.cli.main import main
from radvqa.pairs import read_pairs


def generate(site, path, out):
    assert main(["generate", path, "--model", site.model, "-n", "1", "--out", out]) == 0
    return [(record.image.path.name, record.image.may_identify) for record in read_pairs(out)]


def test_one_flagged_slice_flags_its_series(site):
    for position in range(40):
        site.dicom(f"s{position}", position=position, BurnedInAnnotation="NO" if position else "YES")
    site.label()
    assert "s0" not in {line.split()[0] for line in site.decoded()}
    assert site.rows()["s20"]["may_identify"] == "True"
    assert generate(site, "in", "pairs.jsonl") == [("s20", True)]


def test_a_flagged_picture_does_not_come_back_from_an_export(site, capsys):
    site.dicom("flagged.dcm", BurnedInAnnotation="YES")
    generate(site, "in", "pairs.jsonl")
    assert (
        main(
            [
                "export",
                "pairs.jsonl",
                "--format",
                "csv",
                "--out",
                "in/sheet.csv",
                "--show-flagged",
                "--keep-text",
            ]
        )
        == 0
    )
    (copy,) = Path("in").glob("*/*.jpg")
    shutil.make_archive("in/sent", "zip", "in", copy.parent.name)

    assert generate(site, "in", "again.jsonl") == [("flagged.dcm", True)]
    assert "Passed over, radvqa's own exports: 2" in capsys.readouterr().err
    assert generate(site, str(copy.parent), "named.jsonl") == [(copy.name, True)]


def test_the_report_blacks_out_text_unless_told_to_keep_it(site, capsys):
    picture = Image.new("L", (384, 384), 60)
    ImageDraw.Draw(picture).text((20, 20), "EXAMPLE ROBIN 1961", 255, ImageFont.load_default(24))
    picture.save(site.file("named.png"))

    def brightest(*options):
        assert site.label("--report", "report.html", *options) == 0
        (jpeg,) = re.findall(r'base64,([^"]+)', Path("report.html").read_text())
        return np.max(Image.open(io.BytesIO(base64.b64decode(jpeg))))

    assert brightest() < 100
    assert "Thumbnails with text blacked out in report.html: 1" in capsys.readouterr().err
    assert brightest("--keep-text") > 200


def test_labelling_without_a_report_loads_no_text_finder(site):
    site.picture("gate.png")
    site.close_gate()
    run = site.start()
    worker = site.blocked_worker()
    libraries = [part.path for process in (worker, worker.parent()) for part in process.memory_maps()]
    site.open_gate()
    assert run.wait() == 0
    assert not [library for library in libraries if "cv2" in library]
