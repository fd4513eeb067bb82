"""What HTTP adds to an answer, and how the server holds up under many clients."""

import argparse
import base64
import io
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException

import psutil

import radvqa
from radvqa.samples import samples

QUESTION = "Which organ system is shown?"
ROUND, WARM_UP = 20, 3


@contextmanager
def serving(model=None, token=""):
    """Runs `radvqa serve` with an empty database, and yields its process and port."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "radvqa", "serve", "--port", "0", "--token", token]
        command += ["--database", f"{folder}/reviews.sqlite", *(["--model", model] if model else [])]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield server, int(re.search(r":(\d+)/", server.stdout.readline())[1])
            finally:
                server.terminate()


def distinct_jpegs(count):
    """No two have the same pixels, so the model cannot reuse an encoding."""
    chance = random.Random(0)
    pictures = [radvqa.read_image(sample.path).picture.resize((512, 512)) for sample in samples()]
    jpegs = []
    for index in range(count):
        file = io.BytesIO()
        pictures[index % len(pictures)].rotate(chance.uniform(-20, 20)).save(file, "JPEG", quality=90)
        jpegs.append(file.getvalue())
    return jpegs


def post(connection, route, body):
    connection.request("POST", route, json.dumps(body).encode(), {"Content-Type": "application/json"})
    response = connection.getresponse()
    reply = response.read()
    if response.status != 200:
        raise HTTPException(f"{response.status}: {reply!r}")
    return json.loads(reply)


def ask(connection, jpeg):
    return post(connection, "/api/ask", {"image": base64.b64encode(jpeg).decode(), "question": QUESTION})


def chat(connection, jpeg):
    image = {"url": "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()}
    content = [{"type": "image_url", "image_url": image}, {"type": "text", "text": QUESTION}]
    body = {"model": "radvqa", "messages": [{"role": "user", "content": content}]}
    return post(connection, "/v1/chat/completions", body)["radvqa"]


def print_overhead(model, port, count):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        ways = {
            "In process": lambda jpeg: model.ask(jpeg, QUESTION),
            "`/api/ask`": lambda jpeg: ask(connection, jpeg),
            "`/v1/chat/completions`": lambda jpeg: chat(connection, jpeg),
        }
        rounds = math.ceil(count / ROUND)
        jpegs = iter(distinct_jpegs(len(ways) * rounds * (WARM_UP + ROUND)))
        timings = {name: [] for name in ways}
        # The ways take turns, so that a drift in the machine's speed touches them all alike.
        for name, answer in rounds * list(ways.items()):
            for index in range(WARM_UP + ROUND):
                jpeg, start = next(jpegs), time.perf_counter()
                answer(jpeg)
                if index >= WARM_UP:
                    timings[name].append(1000 * (time.perf_counter() - start))
    print(
        f"| {rounds * ROUND} new 512 px JPEGs, one at a time | Median, ms | 95th percentile, ms | Added, ms |"
    )
    print("|---|---|---|---|")
    for name, milliseconds in timings.items():
        median = statistics.median(milliseconds)
        added = median - statistics.median(timings["In process"])
        print(f"| {name} | {median:.1f} | {statistics.quantiles(milliseconds, n=20)[-1]:.1f} | {added:.1f} |")


def print_load(model, server, port, clients, seconds):
    """Each client has its own images. A right reply has the guess and confidence found in process."""
    cases = [(jpeg, model.ask(jpeg, QUESTION)) for jpeg in distinct_jpegs(8 * clients)]
    end = time.monotonic() + seconds

    def client(number):
        own, outcomes = cases[number::clients], []
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            while time.monotonic() < end:
                jpeg, expected = own[len(outcomes) % len(own)]
                try:
                    reply = (ask, chat)[number % 2](connection, jpeg)
                except (OSError, HTTPException):
                    connection.close()
                    outcomes.append("error")
                    continue
                as_sure = math.isclose(reply["confidence"], expected.confidence, abs_tol=1e-6)
                outcomes.append("right" if as_sure and reply["guess"] == expected.guess else "wrong")
        return outcomes

    with ThreadPoolExecutor(clients) as pool:
        running = pool.map(client, range(clients))
        memory = []
        for _ in range(4):
            time.sleep(seconds / 4)
            memory.append(f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}")
        outcomes = [outcome for some in running for outcome in some]
    print("| Clients | Seconds | Answers a second | Right | Wrong | Errors | Memory after each quarter, MB |")
    print("|---|---|---|---|---|---|---|")
    counts = " | ".join(str(outcomes.count(outcome)) for outcome in ("right", "wrong", "error"))
    print(f"| {clients} | {seconds:g} | {len(outcomes) / seconds:.1f} | {counts} | {', '.join(memory)} |")
    return set(outcomes) == {"right"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=200, help="timed for each way of asking")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--model", metavar="DIR")
    args = parser.parse_args()
    model = radvqa.load(args.model)
    with serving(args.model) as (server, port):
        print_overhead(model, port, args.answers)
        print()
        return 0 if print_load(model, server, port, args.clients, args.seconds) else 1


if __name__ == "__main__":
    sys.exit(main())
