import runpy
from pathlib import Path

FUZZER = Path(__file__).parents[2] / "benchmarks" / "fuzz_tables.py"


def test_damaged_tables_and_runs_give_a_result_or_our_error():
    outcomes = runpy.run_path(str(FUZZER))["fuzz"](600)
    assert outcomes.total() == 600
    assert {outcome for _, outcome in outcomes} == {"result", "error"}
