"""What is sent, and what each fault does. The errors are worded as the servers word them."""

import socket
import threading
import time

import pytest

from corefbench import CorefbenchError

KEY = "sk-made-up-0123456789abcdef"
SOON = {"retry-after-ms": "1"}


def error(status, message, headers=SOON, **fields):
    return status, {"error": {"message": message, **fields}}, headers


def test_only_the_model_and_the_messages_are_sent_and_no_key_is_needed(mock, ask):
    (prediction,) = ask()
    assert (prediction.answer, prediction.raw) == ("Mary", "Mary")
    assert mock.bodies[0].keys() == {"model", "messages"}
    assert mock.keys == [None]


def test_what_was_asked_for_is_sent(mock, ask):
    ask(temperature=0, max_completion_tokens=9, request='{"top_k": 3}', structured=True)
    (body,) = mock.bodies
    del body["messages"]
    schema = body.pop("response_format")["json_schema"]
    assert body == {"model": "mock", "temperature": 0, "max_completion_tokens": 9, "top_k": 3}
    assert schema["strict"] and schema["schema"]["required"] == ["antecedent"]


def test_the_key_comes_from_the_variable_that_is_named(mock, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(CorefbenchError, match="LAB, which key_env names, is not set"):
        ask(key_env="LAB")
    monkeypatch.setenv("LAB", "other\n")
    ask()
    ask(key_env="LAB")
    assert mock.keys == [f"Bearer {KEY}", "Bearer other"]


def test_eight_requests_run_at_a_time_and_answers_keep_their_order(mock, ask):
    together, under_way, peaks = threading.Barrier(8, timeout=60), set(), []

    def answer(prompt):
        under_way.add(prompt)
        together.wait()
        peaks.append(len(under_way))
        under_way.remove(prompt)
        return prompt.split()[5]

    mock.answer = answer
    assert [prediction.answer for prediction in ask(16)] == list(map(str, range(16)))
    assert max(peaks) == 8


def test_usage_has_the_reported_model_and_the_price(ask):
    (usage,) = ask(price_in=2, price_out=10)[0].usage
    assert (usage.tokens_in, usage.tokens_out, usage.model) == (100, 10, "mock-0613")
    assert usage.cost == pytest.approx(0.0003)


def test_tokens_that_are_not_reported_are_not_priced(mock, ask):
    mock.tokens_in = None
    assert ask(price_in=2, price_out=10)[0].usage[0].cost is None


@pytest.mark.parametrize("fault", [error(429, "slow"), error(503, "loading"), None])
def test_a_passing_fault_is_retried(mock, ask, fault):
    mock.answer = lambda prompt: fault if len(mock.bodies) == 1 else "Mary"
    assert (ask()[0].answer, len(mock.bodies)) == ("Mary", 2)


def test_a_timeout_is_retried_and_then_fails_the_item(mock, ask):
    mock.answer = lambda prompt: mock.hang()
    (prediction,) = ask(timeout=0.5, retries=1)
    assert (prediction.error, prediction.final) == ("timed out: no reply in 0.5 s", False)
    assert len(mock.bodies) == 2


def test_retry_after_is_honoured(mock, ask):
    times = []

    def answer(prompt):
        times.append(time.monotonic())
        return "Mary" if times[1:] else error(429, "slow", {"retry-after": "1"})

    mock.answer = answer
    ask()
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key in OPENAI_API_KEY"),
        (error(401, "Incorrect API key provided: sk-made*******cdef."), "provided: ***.)"),
        (error(404, "The model `mock` does not exist."), "has no model 'mock'"),
        ((404, "404 page\nnot found", {}), "or base_url is wrong (404: 404 page not found)"),
        (error(429, "Check your plan", type="insufficient_quota"), "quota at 127.0.0.1"),
        (error(429, "No credit", code="project_spend_limit_exceeded"), "is exhausted"),
        (error(429, "Daily limit", {"retry-after": "7200"}), "a wait of 7,200 s"),
        (error(400, "Unsupported parameter: 'max_tokens'"), "rejected the request (400: Unsup"),
        ((200, "<html>Welcome</html>", {}), "did not reply as a chat endpoint"),
    ],
)
def test_a_fault_of_the_job_stops_it_at_once(mock, ask, monkeypatch, fault, words):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    mock.answer = lambda prompt: fault
    with pytest.raises(CorefbenchError) as raised:
        ask(30, concurrency=2)
    assert words in str(raised.value)
    assert "\n" not in str(raised.value) and "sk-made" not in str(raised.value)
    assert len(mock.bodies) <= 2


def test_a_dead_address_is_not_retried(ask):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(CorefbenchError, match=r"cannot reach 127.0.0.1:\d+: .*refused"):
            ask(30, base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", retries=100)


def test_a_server_that_keeps_failing_stops_the_job(mock, ask):
    mock.answer = lambda prompt: error(500, "broken")
    with pytest.raises(CorefbenchError, match=r"10 requests in a row failed.*broken"):
        ask(30, concurrency=1, retries=1)
    assert len(mock.bodies) == 20


@pytest.mark.parametrize(
    ("fault", "reason", "final"),
    [
        (error(400, "Reduce the length.", code="context_length_exceeded"), "too long", True),
        ((400, {"message": "This model's maximum context length is 64"}, {}), "too long", True),
        (error(400, "request exceeds the available context size"), "too long", True),
        ((413, "", {}), "too long", True),
        (error(429, "Request too large for gpt-4.1 on tokens per min"), "too long", False),
        (error(400, "max_tokens or model output limit was reached."), "cut off", True),
        (error(400, "It was flagged.", code="invalid_prompt"), "refused", True),
        (error(200, "The provider is down."), "server error", False),
        ({"message": {"content": "Mary"}, "finish_reason": "length"}, "cut off", True),
        ({"message": {"content": None}, "finish_reason": "content_filter"}, "refused", True),
        ({"message": {"content": None, "refusal": "No."}}, "refused", True),
        ({"message": {"content": None, "reasoning": "Mary?"}}, "empty", True),
        ("<think>It is Mary", "cut off", True),
        ("<think>It is Mary</think>\n", "empty", True),
        (" ", "empty", True),
        ("I'm sorry, but I can't help with Mary.", "refused", True),
        ("Susan \ud83d", "unreadable", True),
    ],
)
def test_a_fault_of_one_item_fails_it_alone(mock, ask, fault, reason, final):
    mock.answer = lambda prompt: fault if "room 1" in prompt else "Mary"
    first, failed, last = ask(3)
    assert (failed.error.partition(":")[0], failed.final) == (reason, final)
    assert (first.answer, failed.answer, last.answer) == ("Mary", None, "Mary")
    assert len(mock.bodies) == 3


def test_reasoning_is_kept_in_the_raw_reply_and_is_no_answer(mock, ask):
    parts = [{"type": "text", "text": "Mary"}]
    mock.answer = lambda prompt: {"message": {"content": parts, "reasoning_content": "John?"}}
    (prediction,) = ask()
    assert (prediction.answer, prediction.raw) == ("Mary", "<think>John?</think>\nMary")


def test_a_prompt_that_the_server_cut_in_silence_is_too_long(mock, ask, tmp_path):
    (tmp_path / "long.txt").write_text("word " * 3000 + "{text}")
    mock.tokens_in = 2050
    assert ask(template=str(tmp_path / "long.txt"))[0].error.startswith("too long")
