"""One call to the server's language model."""

import logging

from django.conf import settings
from django.utils.translation import gettext as _

from bpm.kernel.errors import WorkFailed
from bpm.kernel.values import Json

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 60
RETRIES = 2


def ask(model: str | None, instructions: str, question: str, answer_schema: Json) -> str:
    """The text of the answer. Raises WorkFailed, in words for the person who waits for it."""
    model = model or settings.OODER_MODEL
    if not (model and (settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL)):
        raise WorkFailed(
            _(
                "No AI model is set up. Whoever runs this server can set OODER_MODEL, "
                "and OPENAI_API_KEY or OPENAI_BASE_URL."
            )
        )
    import openai

    client = openai.OpenAI(
        base_url=settings.OPENAI_BASE_URL or "https://api.openai.com/v1",
        api_key=settings.OPENAI_API_KEY or "none",  # A local server needs none; the client does.
        timeout=TIMEOUT_SECONDS,
        max_retries=RETRIES,
    )
    try:
        with client:
            choice = client.chat.completions.create(
                model=model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": question},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "draft", "schema": answer_schema},
                },
            ).choices[0]
        refusal, content = choice.message.refusal, choice.message.content
    except openai.APIStatusError as error:
        # The provider's own words may quote the server's key or account: they are not passed on.
        logger.warning("The model %r refused a call: %s", model, error)
        raise WorkFailed(_explain(error.status_code, model)) from None
    except openai.APIConnectionError:
        raise WorkFailed(_("The AI service did not answer. Try again later.")) from None
    except (AttributeError, LookupError, TypeError, ValueError):  # The client checks no shapes.
        raise WorkFailed(
            _("What answered is not an AI service. Have OPENAI_BASE_URL checked on the server.")
        ) from None
    if refusal or choice.finish_reason == "content_filter":
        raise WorkFailed(_("The AI declined this task. Please do it yourself."))
    if choice.finish_reason == "length":
        raise WorkFailed(_("The AI's answer was cut off. Ask for a shorter one."))
    return content or ""


def _explain(status: int, model: str) -> str:
    if status in (401, 403):
        return _("The AI service refused this server's key. Have OPENAI_API_KEY checked.")
    if status == 404:
        message = _("The AI service has no model “%(model)s”. Have its name and address checked.")
        return message % {"model": model}
    if status == 429 or status >= 500:
        return _("The AI service is busy or out of order. Try again later.")
    return _(
        "The AI service refused the call. The request may be too long, or the model may not "
        "give structured answers. The server's log has the reason."
    )
