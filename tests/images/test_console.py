import io
import sys

from radvqa.cli import demo
from radvqa.cli.main import main


def test_a_console_that_lacks_a_sign_still_gets_the_output(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(demo, "run", lambda args: print("é ≥ 3", end=""))
    assert main(["demo"]) == 0
    assert console.buffer.getvalue() == b"\xe9 \\u2265 3"
