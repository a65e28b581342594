"""Fetch a plugin's file over HTTP, with patience for a busy server."""

import logging
import time
from itertools import count
from pathlib import Path

import pooch
import requests
import urllib3

from corefbench.errors import CorefbenchError

CONNECT_SECONDS = 10
READ_SECONDS = 30
"""Without a byte from the server."""
TRIES = 5
FIRST_WAIT = 1.0
"""Seconds, doubled at each try, where the server does not say how long to wait."""
LONGEST_WAIT = 300
_BUSY = (429, 500, 502, 503, 504)


def download(url: str, path: Path, sha256: str | None = None) -> None:
    """Save an address as a file, unless that is done. The file appears only once it is whole.

    A busy server is asked again, as its `Retry-After` says. A failure raises `CorefbenchError`.
    """
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS), chunk_size=1 << 16)
    known = f"sha256:{sha256}" if sha256 else None
    for tries in count(1):
        try:
            pooch.retrieve(url, known, path.name, path.parent, downloader=downloader)
            return
        except (OSError, ValueError) as error:
            fault, wait = _fault(error, path), _wait(error, tries)
            if wait is not None and wait > LONGEST_WAIT:
                fault += f", and asks for a wait of {wait / 60:.0f} minutes"
            if wait is None or wait > LONGEST_WAIT or tries == TRIES:
                raise CorefbenchError(f"cannot download {url}: {fault}") from error
        logging.getLogger("corefbench").info("%s; trying again in %.0f s", fault, wait)
        time.sleep(wait)


def _wait(error: Exception, tries: int) -> float | None:
    """Seconds until the next try, or None if another would fail too."""
    backoff: float = FIRST_WAIT * 2 ** (tries - 1)
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return backoff
    response = error.response if isinstance(error, requests.HTTPError) else None
    if response is None or response.status_code not in _BUSY:
        return None
    try:
        return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
    except (KeyError, urllib3.exceptions.InvalidHeader):
        return backoff


def _fault(error: Exception, path: Path) -> str:
    match error:
        case requests.HTTPError():
            return f"the server answered {str(error).partition(' for url')[0]}"
        case requests.exceptions.ChunkedEncodingError():
            return "the reply was cut off"
        case requests.exceptions.SSLError() if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return (
                "the server's certificate is not trusted (behind a proxy that signs its own, set "
                "REQUESTS_CA_BUNDLE to the file of its authority)"
            )
        case requests.exceptions.SSLError():
            return "no secure connection could be made"
        case requests.exceptions.ProxyError():
            return "the proxy refused, or does not answer"
        case requests.RequestException() if isinstance(error, ValueError):
            return "it is not a valid address"
        case requests.RequestException():
            return "no answer from the server"
        case OSError():
            return f"cannot write to {path.parent}: {error.strerror or error}"
    return "the reply's sha256 is not the pinned one"
