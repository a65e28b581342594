"""Send a request, and tell an item's own failure from one that every request would meet."""

import json
import os
import re
import threading
from typing import Any, NoReturn
from urllib.parse import urlsplit

import httpx2
import openai

from corefbench import CorefbenchError, Usage
from corefbench_systems.chat.options import DEFAULT_KEY_ENV, EndpointOptions
from corefbench_systems.chat.replies import ItemError

MOST_FAILURES_IN_A_ROW = 10
_CONNECT_SECONDS = 10
_LONGEST_WAIT = 120
"""The client does not retry after a longer Retry-After."""
_NO_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded"
    r"|billing_(not_active|hard_limit)"
)
_OVER_RATE_LIMIT = re.compile(r"Request too large for")
"""OpenAI's 429 for one request with more tokens than a minute allows. Waiting cannot help."""
_CUT_OFF = re.compile(r"output limit was reached")
"""OpenAI's 400 where the limit on output ends a model's reasoning."""
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|max_tokens must be at least 1, got -"
    r"|(prompt|input|string|message)s? (is |are )?too long|string_above_max_length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")


class _NoRetryError(openai.OpenAIError):
    """The client retries its transport's errors, and lets its own through."""


class _Transport(openai.DefaultHttpxClient):
    """The client backs off and honours Retry-After, but would also retry what cannot pass."""

    def __init__(self, stopped: threading.Event) -> None:
        super().__init__()
        self._stopped = stopped
        self._has_answered = False

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if self._stopped.is_set():
            raise _NoRetryError("the job has stopped")
        try:
            response = super().send(request, **options)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            if self._has_answered:
                raise
            raise _NoRetryError(str(error) or "timed out") from None
        self._has_answered = True
        if response.is_error:
            text = response.read().decode(errors="replace")
            if _NO_QUOTA.search(text) or _OVER_RATE_LIMIT.search(text):
                response.headers["x-should-retry"] = "false"
        return response


class Endpoint:
    """Any thread may call `send`."""

    def __init__(self, options: EndpointOptions) -> None:
        self._options = options
        self._key = os.environ.get(options.key_env, "").strip()
        if not self._key and options.key_env != DEFAULT_KEY_ENV:
            raise CorefbenchError(
                f"the variable {options.key_env}, which key_env names, is not set"
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise CorefbenchError(f"{options.key_env} has a character that no key has")
        self._where = urlsplit(options.address).netloc.rpartition("@")[2]
        self._stopped = threading.Event()
        self._fault = "the job has stopped"
        self._failures = 0
        self._client = openai.OpenAI(
            base_url=options.address,
            # The client wants a key even where the header is left out.
            api_key=self._key or "none",
            timeout=httpx2.Timeout(options.timeout, connect=min(options.timeout, _CONNECT_SECONDS)),
            max_retries=options.retries,
            http_client=_Transport(self._stopped),
        )

    def stop(self) -> None:
        """Try nothing again. A reply that is on its way still arrives."""
        self._stopped.set()

    def close(self) -> None:
        self._client.close()

    def send(self, body: dict[str, Any]) -> tuple[dict[str, Any], Usage]:
        """The reply's first choice, or `{"rejected": why}` for a text that it will never take.

        Raises `ItemError` for a fault that may pass, and `CorefbenchError` to stop the job.
        """
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=body["model"],
                messages=body["messages"],
                extra_body=body,
                extra_headers={} if self._key else {"Authorization": openai.omit},
            )
        except openai.APIStatusError as error:
            return {"rejected": self._rejection(error.response)}, Usage(0, 0)
        except _NoRetryError as error:
            self._give_up(f"cannot reach {self._where}: {error}; check base_url and the server")
        except openai.APITimeoutError:
            self._fail(f"timed out: no reply in {self._options.timeout:g} s")
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError):
                self._give_up(f"cannot reach {self._where} any more: {error.__cause__}")
            self._fail(f"connection lost: {error.__cause__}")
        return self._read(response.http_response)

    def _read(self, response: httpx2.Response) -> tuple[dict[str, Any], Usage]:
        match reply := self._json(response):
            case {"choices": [{"message": dict()} as choice, *_]}:
                self._failures = 0
                counts = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
                tokens_in, tokens_out = (
                    count if isinstance(count := counts.get(name), int) and count >= 0 else None
                    for name in ("prompt_tokens", "completion_tokens")
                )
                return choice, Usage(tokens_in, tokens_out, model=str(reply.get("model") or ""))
            case {"error": _} | {"choices": _}:
                # Gateways report a provider's fault in this way, with status 200.
                self._fail(f"server error: {self._message(response)}")
        self._give_up(
            f"{self._where} did not reply as a chat endpoint; base_url usually ends in /v1"
        )

    def _rejection(self, response: httpx2.Response) -> str:
        status, message = response.status_code, self._message(response)
        said = f"({status}: {message})"
        model, variable = self._options.model, self._options.key_env
        if status == 402 or _NO_QUOTA.search(response.text):
            self._give_up(f"the quota at {self._where} is exhausted {said}")
        if status in (401, 403) and self._key:
            self._give_up(f"{self._where} refused the key in {variable} {said}")
        if status in (401, 403):
            self._give_up(f"{self._where} needs a key; put it in {variable} {said}")
        if status == 404:
            self._give_up(f"{self._where} has no model {model!r}, or base_url is wrong {said}")
        wait = response.headers.get("retry-after", "")
        if wait.isdecimal() and int(wait) > _LONGEST_WAIT:
            self._give_up(f"{self._where} asks for a wait of {int(wait):,} s {said}")
        if _OVER_RATE_LIMIT.search(message):
            # Not stored, since it depends on the account.
            raise ItemError(f"too long: {message}", final=False)
        if status == 429:
            self._fail(f"rate limit: {message}")
        if status in (408, 409) or status >= 500:
            self._fail(f"server error: {status}, {message}")
        if status == 413 or _TOO_LONG.search(response.text):
            return f"too long: {message}"
        if _CUT_OFF.search(message):
            return f"cut off: {message}"
        if _FILTERED.search(response.text):
            return f"refused: {message}"
        self._give_up(f"{self._where} rejected the request {said}")

    def _message(self, response: httpx2.Response) -> str:
        match self._json(response):
            case {"error": {"message": said}} | {"error": said} | {"message": said}:
                text = str(said)
            case _:
                text = response.text
        if len(self._key) > 3:
            text = text.replace(self._key, "***")
        # OpenAI quotes the two ends of a wrong key.
        text = re.sub(r"[\w-]*\*{3,}[\w-]*", "***", text)
        return " ".join(text.split())[:300] or response.reason_phrase

    def _json(self, response: httpx2.Response) -> Any:
        try:
            text = json.dumps(json.loads(response.text), ensure_ascii=False)
        except ValueError:
            return None
        # A reply that was cut off can end in half a surrogate pair, which cannot be stored.
        text = text.encode(errors="replace").decode()
        # A short key is a placeholder such as "EMPTY", and may be a word of the text.
        return json.loads(text.replace(self._key, "***") if len(self._key) >= 12 else text)

    def _fail(self, reason: str) -> NoReturn:
        self._failures += 1
        if self._failures >= MOST_FAILURES_IN_A_ROW:
            self._give_up(f"{MOST_FAILURES_IN_A_ROW} requests in a row failed; the last: {reason}")
        raise ItemError(reason, final=False)

    def _give_up(self, fault: str) -> NoReturn:
        """All threads raise the first fault."""
        if not self._stopped.is_set():
            self._fault = fault
            self.stop()
        raise CorefbenchError(self._fault) from None
