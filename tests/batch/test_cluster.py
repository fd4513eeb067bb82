"""A real scheduler and two worker processes. Dask listens on every interface unless it is told otherwise."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from radvqa.cli.main import main

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(site, monkeypatch):
    """The address, and the workers' processes."""
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(site.fake))
    contact = site.fake / "scheduler.json"

    def dask(*words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file", contact]
        return site.spawn(command, stderr=subprocess.DEVNULL)

    processes = [
        dask("scheduler", "--port", "0"),
        *(dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)),
    ]
    site.until(lambda: contact.exists() and contact.read_text().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=120)
    sockets = [socket for process in processes for socket in psutil.Process(process.pid).net_connections()]
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    return address, processes


def test_a_cluster_gives_the_local_rows_even_when_a_worker_is_killed(site, cluster):
    address, _ = cluster
    site.pictures(70)
    site.picture("crash.png")
    site.picture("gate.png")
    site.file("notes.txt", b"words")
    for position in range(8):
        site.dicom(f"series/{position}", position=position)
    assert site.label("--out", "local.csv") == 3
    site.log("started")

    site.close_gate()
    run = site.start("--scheduler", address, "--report", "report.html")
    reader = site.blocked_worker()
    reader.parent().kill()
    site.until(lambda: site.ended(reader))
    site.open_gate()
    assert run.wait() == 3
    assert Path("out.csv").read_bytes() == Path("local.csv").read_bytes()
    assert not any(
        psutil.pid_exists(pid) and not site.ended(psutil.Process(pid))
        for pid in map(int, site.log("started"))
    )


def test_a_worker_with_another_model_is_refused_and_a_lost_scheduler_is_one_line(
    site, cluster, monkeypatch, capsys
):
    address, (scheduler, *_) = cluster
    site.picture("gate.png")
    with monkeypatch.context() as patch:
        patch.setattr("radvqa.cli.batch_options.fingerprint", lambda manifest: "0123456789abcdef")
        assert site.label("--scheduler", address) == 1
    assert "is refused: the worker's model" in capsys.readouterr().err
    assert not Path("out.csv").exists()

    site.close_gate()
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "2s")
    run = site.start("--scheduler", address)
    site.blocked_worker()
    scheduler.kill()
    assert run.wait() == 1
    assert "the same command resumes" in run.stderr.readlines()[-1]
    site.open_gate()
    assert site.label() == 0


def test_an_empty_address_starts_no_cluster(site, capsys, monkeypatch):
    monkeypatch.setattr("radvqa.batch.cluster.Client", None)
    site.picture("a.png")
    assert main(site.words(["--scheduler", ""])) == 1
    assert "needs an address" in capsys.readouterr().err
