"""The default model and its peers, in turns, on the same files and questions, at each thread setting."""

import os
import time
from collections import defaultdict
from functools import partial
from statistics import median

import timm
import torch

import radvqa
from benchmarks.markdown import print_table
from benchmarks.model_card.scores import estimate, percent, sample
from benchmarks.speed.bench import duration, seconds_of
from benchmarks.speed.inputs import DATASET_SIZE
from radvqa.datasets import open_dataset, vqa_med
from radvqa.evaluation.runs import run_answer
from radvqa.metrics.challenge import is_correct
from radvqa.ontology.reading import read_question

FIRST, FURTHER, PAIRS = "radvqa, file to answer", "radvqa, a further question", "radvqa, file to five pairs"
DENSENET, CHANNELS_LAST = "DenseNet-121, one eager pass", "DenseNet-121, the same with channels last"
PAPER, VLM = "`paper-vqa`, file to answer", "SmolVLM-256M, file to answer"
CALLS_A_TURN = 8
# PyTorch's workers spin for a while after a call, on the cores that the next contestant needs.
REST_SECONDS = 0.05


def report(bench):
    options, cores = bench.options, os.cpu_count()
    settings = sorted({1, cores, *(2**power for power in range(cores.bit_length()))})
    answerers = {}
    if options.paper_vqa:
        paper = radvqa.load(options.paper_vqa)
        answerers[PAPER] = lambda path, question: paper.ask(path, question).guess
    if options.vlm_questions:
        from benchmarks.speed.vlm import SmolVlm

        answerers[VLM] = SmolVlm().ask
    peers = {
        DENSENET: _densenet(torch.contiguous_format),
        CHANNELS_LAST: _densenet(torch.channels_last),
        **answerers,
    }
    contestants = {
        (name, threads): partial(timer, bench, bench.load(threads))
        for name, timer in _OURS.items()
        for threads in settings
    }
    contestants |= {
        (name, threads): partial(_time_peer, call, threads)
        for name, call in peers.items()
        for threads in settings
    }
    medians = _take_turns(bench, contestants)
    best = {name: min(by_threads.values()) for name, by_threads in medians.items()}
    print_table(
        "Beside the peers, on new {} x {} JPEGs and new questions (medians)".format(*DATASET_SIZE),
        ("", *(f"Threads: {threads}" for threads in settings), "Best, over radvqa's answer"),
        [
            (name, *map(duration, times.values()), f"{best[name] / best[FIRST]:.2f}")
            for name, times in medians.items()
        ],
    )
    _add_targets(bench, best)
    if options.vlm_questions:
        torch.set_num_threads(min(settings, key=medians[VLM].get))
        _report_accuracy(bench, answerers)


def _take_turns(bench, contestants):
    """A turn is several calls in a row, of which the first only warms the processor's caches."""
    seconds = defaultdict(lambda: defaultdict(list))
    for number in range(bench.options.rounds):
        cases = [(bench.inputs.dataset_jpeg().path, bench.inputs.question()) for _ in range(1 + CALLS_A_TURN)]
        for (name, threads), timer in contestants.items():
            time.sleep(REST_SECONDS)
            # SmolVLM takes so long that it gets one call a turn, and one warm-up in all.
            own = cases[bool(number) : 2] if name == VLM else cases
            times = [timer(*case) for case in own]
            seconds[name][threads] += times[1:] or times
    return {name: {threads: median(some) for threads, some in by.items()} for name, by in seconds.items()}


def _time_first(bench, model, path, question):
    return seconds_of(model.ask, path, question)


def _time_further(bench, model, path, question):
    scan = radvqa.read_image(path)
    model.ask(scan, bench.inputs.question())
    return seconds_of(model.ask, scan, question)


def _time_pairs(bench, model, path, question):
    # These images are much alike, so the questions written about one would be remembered for the next.
    read_question.cache_clear()
    start = time.perf_counter()
    pairs = model.generate(path, n=5)
    seconds = time.perf_counter() - start
    if len(pairs) < 5:
        raise SystemExit(f"only {len(pairs)} pairs were generated, so their time would mislead")
    return seconds


_OURS = {FIRST: _time_first, FURTHER: _time_further, PAIRS: _time_pairs}


def _time_peer(call, threads, path, question):
    torch.set_num_threads(threads)
    return seconds_of(call, path, question)


def _densenet(layout):
    """The bare network on a ready tensor. Its weights do not change its speed."""
    network = timm.create_model("densenet121").eval().to(memory_format=layout)
    pixels = torch.randn(1, 3, 224, 224).to(memory_format=layout)
    return torch.inference_mode()(lambda path, question: network(pixels))


def _add_targets(bench, best):
    bench.target("File to answer, over one eager DenseNet-121 pass", best[FIRST] / best[DENSENET], most=0.333)
    for peer, name, least in ((PAPER, "`paper-vqa`", 5), (VLM, "SmolVLM-256M", 50)):
        if peer in best:
            bench.target(f"Quicker than {name}", best[peer] / best[FIRST], "x", least=least)
        else:
            bench.targets.append((f"Quicker than {name}", f"at least {least}x", "not run", "-"))
    bench.target("A further question, over the first", best[FURTHER] / best[FIRST], most=0.2)
    bench.target("Five pairs, over one answer", best[PAIRS] / best[FIRST], most=3)


def _report_accuracy(bench, answerers):
    options, model = bench.options, bench.load()
    if not (options.data / vqa_med.NAME).is_dir():
        print(f"No accuracy was measured: {vqa_med.NAME} is not in --data.\n")
        return
    examples = sample(
        open_dataset(options.data / vqa_med.NAME).examples(options.split), options.vlm_questions
    )
    ours = {FIRST: lambda path, question: model.ask(path, question, style=vqa_med.NAME).guess}
    rows = []
    for name, ask in (ours | answerers).items():
        right = [
            is_correct(run_answer(ask(example.image, example.question)), example.answers)
            for example in examples
        ]
        rows.append((name.partition(",")[0], percent(estimate(right, float))))
    print_table(
        f"Strict accuracy on {len(examples)} of VQA-Med's {options.split} questions (SmolVLM is untuned)",
        ("Model", "Right, % (95% interval)"),
        rows,
    )
