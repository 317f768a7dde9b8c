"""Naming what the openai client raises. The provider's own words go only to the log: they may
quote a key or an account."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2
import msgspec
import openai
from django.utils.translation import gettext as _

from bpm.llm.endpoints import Endpoint
from bpm.llm.errors import Cause, ModelError

logger = logging.getLogger(__name__)

MAX_RETRY_AFTER_SECONDS = 3600
# Only OpenAI gives it a code. vLLM, llama.cpp and the others say it in words.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|many tokens)", re.IGNORECASE)


@contextmanager
def named(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        said = str(error.body).replace(endpoint.key, "…") if endpoint.key else str(error.body)
        logger.warning("The model %r gave %d: %.500r", endpoint.model, error.status_code, said)
        raise _by_status(error, endpoint) from None
    except openai.APIConnectionError as error:
        message = _("The AI service did not answer (%(why)s). Try again later.")
        raise ModelError(Cause.UNREACHABLE, message % {"why": error.__cause__ or error}) from None
    except (openai.APIError, httpx2.HTTPError):
        raise cut_stream() from None
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise not_a_model(endpoint) from None


def cut_stream() -> ModelError:
    return ModelError(Cause.CUT_STREAM, _("The AI's answer broke off. Try again later."))


def not_a_model(endpoint: Endpoint) -> ModelError:
    message = _("What answered is not an AI service. Have %(setting)s checked.")
    return ModelError(Cause.SERVER_ERROR, message % _setting(endpoint, "OPENAI_BASE_URL"))


def _by_status(error: openai.APIStatusError, endpoint: Endpoint) -> ModelError:
    status, wait = error.status_code, _retry_after(error.response.headers.get("Retry-After", ""))
    if status == 429:
        message = _("The AI service limits how much it is used (429). Try again later.")
        return ModelError(Cause.RATE_LIMITED, message, wait)
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(str(error.body))):
        return ModelError(Cause.CONTEXT_TOO_LONG, _("The prompt is too long for the AI model."))
    if status >= 500 or status == 408:
        message = _("The AI service is out of order (%(status)d). Try again later.")
        return ModelError(Cause.SERVER_ERROR, message % {"status": status}, wait)
    if status in (401, 403):
        message = _("The AI service refused the key. Have %(setting)s checked.")
    elif status == 404:
        message = _("The AI service has no model “%(model)s”. Have its name and address checked.")
    else:
        message = _("The AI service refused the call (%(status)d). The server's log says why.")
    values = {"model": endpoint.model, "status": status, **_setting(endpoint, "OPENAI_API_KEY")}
    return ModelError(Cause.REJECTED, message % values)


def _setting(endpoint: Endpoint, variable: str) -> dict[str, str]:
    own = _("the model connection “%(name)s”") % {"name": endpoint.connection}
    return {"setting": variable if endpoint.is_servers else own}


def _retry_after(header: str) -> float:
    """It is a number of seconds, or a date."""
    seconds = 0.0
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        seconds = float(header)
    else:
        with suppress(ValueError, TypeError, OverflowError):
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)
