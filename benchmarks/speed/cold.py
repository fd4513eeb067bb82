"""`radvqa ask` in a new process, in turns with a bare import of PyTorch."""

from statistics import median

from benchmarks.markdown import print_table
from benchmarks.speed.bench import duration, run_python, run_radvqa

FACT, FREE, TORCH = "`radvqa ask`, about a fact", "`radvqa ask`, free-form", '`python -c "import torch"`'


def report(bench):
    def ask(question):
        return run_radvqa("ask", bench.inputs.dataset_jpeg().path, question, *bench.model_words)

    commands = {
        FACT: lambda: ask("Which plane is this?"),
        FREE: lambda: ask("Is the liver in view?"),
        TORCH: lambda: run_python("-c", "import torch"),
    }
    # The first round fills the system's file cache.
    _, *rounds = ({name: run() for name, run in commands.items()} for _ in range(1 + bench.options.rounds))
    seconds = {name: median(costs[name].seconds for costs in rounds) for name in commands}
    peaks = {name: max(costs[name].megabytes for costs in rounds) for name in commands}
    print_table(
        "From a cold process",
        ("Command", f"Median of {len(rounds)}", "Peak memory, MB"),
        [(name, duration(seconds[name]), f"{peaks[name]:.0f}") for name in commands],
    )
    slower = max(seconds[FACT], seconds[FREE])
    bench.target(
        "Cold `radvqa ask` (the slower kind), over `import torch`", slower / seconds[TORCH], most=0.35
    )
    bench.target("Peak memory of `radvqa ask` on a JPEG", max(peaks[FACT], peaks[FREE]), " MB", most=300)
