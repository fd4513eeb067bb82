import openai
import pytest

from radvqa.results import Answer, Candidate
from radvqa.server.chat_routes import DECLINED
from radvqa.server.options import choose_option
from radvqa.server.prompts import Prompt, parse_prompt


@pytest.fixture
def client(serve, fake):
    return serve(fake, open_asking=True)


@pytest.fixture
def sdk(client):
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"{client.base_url}/v1", api_key="unused", max_retries=0, http_client=http
    ) as sdk:
        yield sdk


def user(text, *images):
    parts = [{"type": "image_url", "image_url": {"url": url, "detail": "low"}} for url in images]
    return {"role": "user", "content": [*parts, {"type": "text", "text": text}]}


def reply(sdk, *messages, model="radvqa", **fields):
    return sdk.chat.completions.create(model=model, messages=messages, **fields).choices[0].message.content


def test_a_harness_request_reaches_the_model_as_a_bare_question(sdk, fake, data_url):
    system = {"role": "system", "content": "You are a radiologist."}
    question = user("How bright is it?\nAnswer the question using a single word or phrase.", data_url(40))
    extras = {"temperature": 0, "max_tokens": 16, "n": 1, "extra_body": {"top_k": 1, "dataset": "x"}}
    assert reply(sdk, system, question, **extras) == "grey 40"
    assert fake.questions == ["How bright is it?"]


def test_streaming(sdk, data_url):
    messages = [user("How bright?", data_url(40))]
    options = {"include_usage": True}
    with sdk.chat.completions.stream(model="radvqa", messages=messages, stream_options=options) as stream:
        whole = stream.get_final_completion()
    assert (whole.choices[0].message.content, whole.choices[0].finish_reason) == ("grey 40", "stop")
    assert whole.usage.total_tokens == 0


def test_one_name_declines_in_words_and_the_other_guesses(sdk, data_url):
    question = user("What is wrong?", data_url(1))
    assert reply(sdk, question) == f"{DECLINED} The model is not sure enough."
    guessed = sdk.chat.completions.create(model="radvqa-guess", messages=[question])
    assert guessed.choices[0].message.content == "cyst"
    assert guessed.radvqa["cause"] == "unsure"


def test_a_style_comes_by_name_or_by_field(sdk, data_url):
    question = user("How bright?", data_url(3))
    assert [model.id for model in sdk.models.list()] == [
        "radvqa",
        "radvqa-guess",
        "radvqa-slake",
        "radvqa-guess-slake",
    ]
    assert reply(sdk, question, model="radvqa-guess-slake") == "grey 3 in slake words"
    assert reply(sdk, question, extra_body={"style": "slake"}) == "grey 3 in slake words"
    with pytest.raises(openai.NotFoundError, match="radvqa-guess"):
        reply(sdk, question, model="gpt-4o")


def test_a_greeting_gets_words(sdk):
    assert "image" in reply(sdk, {"role": "user", "content": "hello"})


def test_a_follow_up_is_about_the_latest_image(sdk, data_url):
    earlier = [user("How bright?", data_url(1)), {"role": "assistant", "content": "grey 1"}]
    assert reply(sdk, *earlier, user("And this?", data_url(2)), user("Again?")) == "grey 2"
    assert reply(sdk, user("Which is brighter?", data_url(1), data_url(2))).startswith(DECLINED)


def test_an_address_or_a_long_question_is_refused(sdk, client, data_url):
    with pytest.raises(openai.BadRequestError, match="fetches no URL"):
        reply(sdk, user("How bright?", f"{client.base_url}/api/samples/head-ct"))
    for length in (501, 100_000):
        with pytest.raises(openai.BadRequestError, match="characters"):
            reply(sdk, user("x" * length, data_url(1)))


def test_multiple_choice_gets_a_letter(sdk, data_url):
    prompt = (
        "Question: Which modality?\nOptions:\nA. CT\nB. {}\n"
        "Please select the correct answer from the options above. \n"
    )
    assert reply(sdk, user(prompt.format("Magnetic resonance imaging"), data_url(1))) == "B"
    assert reply(sdk, user(prompt.format("PET"), data_url(1))).startswith(DECLINED)
    assert reply(sdk, user(prompt.format("PET"), data_url(1)), model="radvqa-guess") == "A"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Is this a CT?\nPlease answer 'yes' or 'no' (no extra output).", "Is this a CT?"),
        ("what plane is this\nPlease answer the question concisely.", "what plane is this"),
        ("Is this a CT? Please answer yes or no.", "Is this a CT?"),
        ("Question: Is this a CT? Answer:", "Is this a CT?"),
        ("<image>\nAnswer the following question: which plane?", "which plane?"),
        ("You are a radiologist. Name the plane. Reply in one word.", "Name the plane."),
        ("Hint: look closely\nQuestion: Is it T1?\n", "Is it T1?"),
        (
            "This is an MRI. Is there a response to treatment?",
            "This is an MRI. Is there a response to treatment?",
        ),
        ("Describe the response to treatment", "Describe the response to treatment"),
        ("Which is it: CT or MRI?", "Which is it: CT or MRI?"),
        ("Is this hepatitis A. Is the liver 2.5 cm?", "Is this hepatitis A. Is the liver 2.5 cm?"),
    ],
)
def test_instructions_are_dropped_and_the_question_is_kept(text, question):
    assert parse_prompt(text) == Prompt(question, {})


@pytest.mark.parametrize(
    "text",
    [
        "Which plane?\nA. axial\nB. coronal\nAnswer with the option's letter from the given choices.",
        "Which plane?\r\nChoices:\r\n(A) axial\r\n(B) coronal",
        "Which plane? Options: A: axial, B: coronal",
        "Which plane? A) axial B) coronal",
    ],
)
def test_lettered_options_are_found(text):
    assert parse_prompt(text) == Prompt("Which plane?", {"A": "axial", "B": "coronal"})


@pytest.mark.parametrize(
    ("said", "question", "options", "letter"),
    [
        ("yes", "Is it a CT?", ["No", "Yes."], "B"),
        ("T2-weighted", "Which modality?", ["CT", "MRI"], "B"),
        ("without contrast", "Contrast?", ["with contrast", "non-contrast"], "B"),
        ("CT", "Which modality?", ["CT angiography", "not CT"], None),
        ("brain and skull", "What is it?", ["brain tumour", "lung cancer"], None),
        ("left kidney", "What is marked?", ["right kidney", "the kidney"], "B"),
        ("CT", "Which modality is NOT used?", ["CT", "MRI"], None),
        ("CT", "Which modality?", ["CT", "computed tomography"], None),
    ],
)
def test_an_option_is_given_only_if_it_is_what_the_model_said(said, question, options, letter):
    answer = Answer(said, said, 0.9, (Candidate("other", 0.1),))
    chosen = choose_option(answer, Prompt(question, dict(zip("AB", options, strict=True))))
    assert chosen.text == letter
    assert chosen.guess in ("A", "B")
    assert (chosen.reason is None) == (letter is not None)
