import gzip
from pathlib import Path

import pytest

from corefbench import CorefbenchError
from corefbench.plugins.secrets import Secrets, is_secret_name, secrets_in

LEAKY = """
    independent = True

    class Options(corefbench.Options):
        api_key: str = ""
        login: __import__("pydantic").SecretStr = ""
        url: str = ""
        max_tokens: int = 1

    def predict(self, questions):
        import logging, os
        o = self.options
        everything = f"{o.api_key} {o.login.get_secret_value()} {o.url} {os.environ['MY_TOKEN']}"
        print(everything)
        logging.getLogger("corefbench").info(everything)
        yield Prediction(error=everything, final=True)
        if self.seed:
            raise ValueError(everything)
        yield from [Prediction(answer="Mary" if o.api_key == "sesame-1" else "")] * 5
"""
GIVEN = {
    "api_key": "sesame-1",
    "login": "sesame'2",
    "url": "https://me:sesame-3@host/",
    "max_tokens": 77,
}


def test_no_secret_is_written_or_shown(quick, plugin, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("MY_TOKEN", "sesame-4")
    systems = {"leaky": plugin("leaky", LEAKY), "broken": plugin("broken", "1 / 0")}
    options = {f"{name}.{key}": value for name in systems for key, value in GIVEN.items()}
    shown = ""
    for seeds in (1, 2):
        results = quick(
            *systems.values(), options=options, seeds=seeds, quiet=False, out=f"o{seeds}"
        )
        shown += repr(results)
    written = [path for top in ("o1", "o2", "../cache/store") for path in Path(top).rglob("*.*")]
    contents = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in written
        if path.is_file()
    ]
    shown += "".join(capfd.readouterr()) + b"".join(contents).decode()
    assert "sesame" not in shown
    assert "ValueError: *** *** https://me:***@host/ ***" in shown
    assert "leaky.max_tokens=77" in results.json["run"]["command"]


def test_another_secret_is_another_system(quick, says, state):
    more = "class Options(corefbench.Options):\n    login: __import__('pydantic').SecretStr"
    mine = says("mine", "self.options.login.get_secret_value()", more=more)
    assert state(quick(mine, options={"mine.login": "Mary"})) == {"mine": (100, False)}
    assert state(quick(mine, options={"mine.login": "John"})) == {"mine": (0, False)}
    with pytest.raises(CorefbenchError, match="a secret cannot be swept"):
        quick(mine, sweep={"mine.login": ["Mary", "John"]})


def test_a_refused_secret_is_not_quoted(quick, says):
    more = "class Options(corefbench.Options):\n    password: int = 0"
    with pytest.raises(CorefbenchError, match=r"mine\.password cannot be that value"):
        quick(says("mine", "''", more=more), options={"mine.password": "sesame"})


def test_which_names_are_secrets():
    secret = ["key", "api_key", "apiKey", "HF_TOKEN", "password", "client_secret", "secret_id"]
    plain = ["max_tokens", "tokenizer", "keyword", "monkey", "key_variable", "password_file"]
    assert [name for name in secret + plain if is_secret_name(name)] == secret


@pytest.mark.parametrize(
    "value",
    [
        "https://host/v1?x=1&api_key=sesame",
        "postgres://me:sesame@host",
        "./run --api-key sesame --fast",
        ["./run", "--token=sesame"],
        ["./run", "--password", "sesame"],
        {"headers": {"Authorization": "Bearer sesame"}},
        '{"api_key": "sesame"}',
    ],
)
def test_a_secret_inside_an_option_is_found(value):
    assert "sesame" in set(secrets_in(value))
    assert "sesame" not in str(Secrets(secrets_in(value)).hide_in(value))
