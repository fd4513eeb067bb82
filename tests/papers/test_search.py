import itertools
import math

import pytest
import torch

from radvqa.errors import QuestionError
from radvqa.papers.search import beam_search
from radvqa.papers.vocabulary import END, MARKERS, Vocabulary
from radvqa.papers.vqa.network import AnswerNetwork, Sizes

WORDS, LONGEST = ["a", "b", "c"], 3


@pytest.fixture
def network():
    torch.manual_seed(1)
    network = AnswerNetwork(Vocabulary(["what", "where"]), Vocabulary(WORDS), Sizes(4, 5, 6, 7, 8, 9)).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    return network.requires_grad_(False)


@pytest.fixture
def inputs(network):
    return torch.randn(12, 4), network.questions.encode([["what"], ["where", "what"], ["what"]] * 4)


def search(network, features, questions, width):
    blank = torch.zeros(len(features), 8)
    return beam_search(
        network.step, (network.question_image(features, questions), blank, blank), width, LONGEST
    )


def test_a_wide_beam_equals_exhaustive_search(network, inputs):
    sentences = [s for length in range(1, LONGEST + 1) for s in itertools.product(WORDS, repeat=length)]
    for row, beam in enumerate(search(network, *inputs, width=1000)[:3]):
        one = [part[row : row + 1] for part in inputs]
        # The training pass gives each sentence's probability without `step` or the search.
        exact = {s: math.exp(-network(*one, network.answers.encode([s])).sum()) for s in sentences}
        assert [tuple(network.answers.decode(h.words)) for h in beam] == sorted(exact, key=exact.get)[::-1]
        assert [h.probability for h in beam] == pytest.approx(sorted(exact.values())[::-1], rel=1e-3)


def test_a_beam_finds_what_greedy_search_misses():
    # After START, "3" is likelier than "4", but only "4" is then sure to end.
    table = torch.tensor(
        [[1, 0, 0, 0, 0], [0, 0, 0, 0.6, 0.4], [1, 0, 0, 0, 0], [0.5, 0, 0, 0.25, 0.25], [1, 0, 0, 0, 0]]
    ).log()
    best = [beam_search(lambda w, s: (table[w], s), (torch.zeros(1),), width, 5)[0][0] for width in (1, 2)]
    assert [(h.words, round(h.probability, 3)) for h in best] == [((3,), 0.3), ((4,), 0.4)]


@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_batch_gives_what_its_rows_give_alone(network, inputs, width):
    together = search(network, *inputs, width)
    alone = [search(network, *(part[row : row + 1] for part in inputs), width)[0] for row in range(12)]
    assert [[h.words for h in beam] for beam in together] == [[h.words for h in beam] for beam in alone]
    assert all(len(beam) == width and min(beam[0].words) >= MARKERS > END for beam in together)


def test_a_width_of_zero_is_refused(network, inputs):
    with pytest.raises(QuestionError, match="1 or more"):
        search(network, *inputs, 0)


def test_repeats_are_encoded_once_and_change_no_loss(network, inputs):
    answers = network.answers.encode([["a"], ["b", "c", "a"]] * 6)
    alone = torch.cat([network(*(part[row : row + 1] for part in (*inputs, answers))) for row in range(12)])
    sentences = []
    network.question_first.register_forward_pre_hook(lambda _, args: sentences.append(args[0].batch_sizes[0]))
    torch.testing.assert_close(network(*inputs, answers), alone)
    assert sentences == [2]
