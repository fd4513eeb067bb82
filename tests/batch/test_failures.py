import os
import resource
import signal
import sqlite3
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import pytest

from radvqa.batch.executors import map_chunks
from radvqa.cli.main import main


def test_a_crash_or_a_hang_is_one_error_row_and_spares_the_innocent(site):
    for name in ("a.png", "crash.png", "d.png", "hang.png", "poison.png", "victim.png"):
        site.picture(name)
    assert site.label("--timeout", "2") == 3
    errors = site.errors()
    assert errors.pop("crash.png").startswith("the decoder crashed")
    assert errors == {"hang.png": "the decoder did not finish in 2 s"}
    assert len(site.rows()) == 6


def test_a_series_outlives_its_bad_slices(site):
    for position in range(10):
        site.dicom("crash" if position == 2 else f"s{position}", position=position)
    site.file("s4", Path("in/s4").read_bytes()[:-10])
    assert site.label() == 3
    assert set(site.errors()) == {"crash", "s4"}
    assert [row["files"] for row in site.rows().values() if row["modality"]] == ["8"]


def test_a_worker_killed_from_outside_costs_no_row(site):
    site.picture("gate.png")
    site.close_gate()
    run = site.start()
    site.blocked_worker().kill()
    site.open_gate()
    assert run.wait() == 0
    assert site.rows()["gate.png"]["modality"] == "CT"


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_worker_and_resumes(site, capsys, stop, status):
    site.pictures(40)
    stuck = site.picture("hang.png")
    # A shell that runs the tests in the background has them ignore Ctrl-C.
    run = site.start("--workers", "1", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    worker = site.blocked_worker()

    assert site.label() == 1
    assert "another run is writing" in capsys.readouterr().err

    run.send_signal(stop)
    assert run.wait() == status
    site.until(lambda: site.ended(worker))
    assert not Path("out.csv").exists()
    assert site.label("--per-file") == 1

    stuck.unlink()
    site.decoded()
    assert site.label() == 0
    assert len(site.decoded()) <= 8
    assert site.label("--out", "fresh.csv") == 0
    assert Path("out.csv").read_bytes() == Path("fresh.csv").read_bytes()


def test_a_full_disk_is_one_line_and_the_run_resumes(site):
    site.pictures(150)
    run = site.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)))
    assert run.wait() == 1
    (line,) = run.stderr.readlines()
    assert "the same command resumes" in line
    site.decoded()
    assert site.label() == 0
    assert 0 < len(site.decoded()) < 150
    assert len(site.rows()) == 150


def test_a_failed_write_keeps_the_last_output(site, monkeypatch, capsys):
    site.picture("a.png")
    site.label()
    site.picture("b.png")

    def full(descriptor):
        raise OSError(28, "full")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert site.label() == 1
    assert "No space left" in capsys.readouterr().err
    assert list(site.rows()) == ["a.png"]
    assert sorted(path.name for path in Path().glob("*out*")) == ["out.csv", "out.csv.journal"]
    assert site.label() == 0
    assert list(site.rows()) == ["a.png", "b.png"]


def test_a_second_run_redoes_only_what_changed(site):
    for name in ("same.png", "changed.png", "gone.png"):
        site.picture(name)
    site.file("mended.png")
    for position in range(2):
        site.dicom(f"grows{position}", 1, position=position)
        site.dicom(f"shrinks{position}", 2, position=position)
        site.dicom(f"stays{position}", 3, position=position)
    assert site.label() == 3
    site.decoded()

    before = Path("in/changed.png").stat()
    os.utime(site.picture("changed.png", 30), ns=(before.st_atime_ns, before.st_mtime_ns))
    site.picture("mended.png")
    site.dicom("grows2", 1, position=2)
    Path("in/gone.png").unlink()
    Path("in/shrinks1").unlink()
    assert site.label() == 0
    assert sorted(site.decoded()) == ["changed.png", "grows0", "grows1", "grows2", "mended.png", "shrinks0"]
    assert site.label("--out", "fresh.csv") == 0
    assert site.rows() == site.rows("fresh.csv")


def test_an_output_inside_the_archive_is_not_counted(site, capsys):
    site.picture("a.png")
    for _ in range(2):
        assert site.label("--out", "in/out.csv", "--report", "in/report.html") == 0
    assert "Passed over" not in capsys.readouterr().err


@pytest.mark.parametrize("name", ["out.csv", "report.html", "out.csv.journal"])
def test_someone_elses_file_is_left_alone(site, name):
    site.picture("a.png")
    Path(name).write_text("my notes")
    assert site.label("--report", "report.html") == 1
    assert {path.name: path.read_text() for path in Path().iterdir() if path.is_file()} == {name: "my notes"}


def test_someone_elses_database_is_left_alone(site):
    site.picture("a.png")
    with closing(sqlite3.connect("out.csv.journal")) as database:
        database.execute("CREATE TABLE mine (x)")
    before = Path("out.csv.journal").read_bytes()
    assert site.label() == 1
    assert Path("out.csv.journal").read_bytes() == before


def test_an_edited_output_is_left_alone(site, capsys):
    site.picture("a.png")
    site.label()
    Path("out.csv").write_text("my corrections")
    assert site.label() == 1
    assert "was changed after" in capsys.readouterr().err
    assert Path("out.csv").read_text() == "my corrections"


def test_other_options_models_or_inputs_are_refused_until_the_output_is_deleted(site, capsys):
    site.picture("a.png")
    site.picture("more/b.png")
    site.label()
    before = Path("out.csv").read_bytes()
    assert site.label("--window", "40,400") == 1
    assert site.label("--model", site.make_model("other")) == 1
    assert main(site.words([], "generate")) == 1
    assert main(["label", "in/more", *site.words([])[2:]]) == 1
    assert capsys.readouterr().err.count("belongs to a run") == 4
    assert Path("out.csv").read_bytes() == before

    Path("out.csv").unlink()
    site.decoded()
    assert site.label("--window", "40,400") == 0
    assert site.decoded() == ["a.png", "b.png"]


def test_work_in_flight_is_bounded():
    class Executor:
        sent = 0

        def size(self):
            return 3

        def submit(self, step, units):
            self.sent += 1
            future = Future()
            future.set_result(units)
            return future

    executor, seen = Executor(), []
    for done, chunk in enumerate(map_chunks(executor, None, range(1000), 1000, 4)):
        assert executor.sent - done <= 6
        seen += chunk
    assert sorted(seen) == list(range(1000))
