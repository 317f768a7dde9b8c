"""Which server, key and model a tenant's call goes to.

An address and its key always come from one place: a connection's row, or the server's settings.
"""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from django.conf import settings
from django.utils.translation import gettext as _

from bpm.llm.errors import Cause, ModelError
from bpm.llm.models import ModelConnection
from bpm.tenants.encryption import UnreadableSecret
from bpm.tenants.scope import tenant_scope

_OPENAI = "https://api.openai.com/v1"
_PRICED_PER = 1_000_000


@dataclass(frozen=True, slots=True)
class Endpoint:
    tenant_id: int
    connection: str
    """Empty for the server's own."""
    base_url: str
    key: str = field(repr=False)
    model: str
    prices: tuple[Decimal, Decimal] | None
    """Of input and of output."""

    @property
    def is_servers(self) -> bool:
        return not self.connection

    def cost(self, tokens_in: int, tokens_out: int) -> Decimal | None:
        if self.prices is None:
            return None
        return (tokens_in * self.prices[0] + tokens_out * self.prices[1]) / _PRICED_PER


def resolve(tenant_id: int, model: str | None = None) -> Endpoint:
    """`model` is a connection's name or model, or else another model at the default server."""
    if row := connection_for(tenant_id, model):
        endpoint = _of_row(row, row.model, row.input_price, row.output_price)
    else:
        endpoint = _of_server(tenant_id, settings.OODER_MODEL, settings.OODER_MODEL_PRICES)
    if model and model not in (endpoint.connection, endpoint.model):
        endpoint = replace(endpoint, model=model, prices=None)
    if not (endpoint.model and (row or _server_has_one())):
        message = _(
            "No AI model is set up. An admin can add a default one under “Model connections”, or "
            "whoever runs this server can set OODER_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL."
        )
        raise ModelError(Cause.NOT_SET_UP, message)
    return endpoint


def connection_for(tenant_id: int, model: str | None) -> ModelConnection | None:
    rows = _connections(tenant_id)
    named = [row for row in rows if row.name == model] + [row for row in rows if row.model == model]
    usual = [row for row in rows if row.is_default or len(rows) == 1]
    return next(iter(named + usual), None)


def embedder(tenant_id: int) -> Endpoint | None:
    """A tenant that has connections of its own sends no document to the server's."""
    rows = _connections(tenant_id)
    if row := next((row for row in rows if row.embedding_model), None):
        return _of_row(row, row.embedding_model, row.embedding_price, Decimal())
    if settings.OODER_EMBEDDING_MODEL and _server_has_one() and not rows:
        return _of_server(tenant_id, settings.OODER_EMBEDDING_MODEL, None)
    return None


def _connections(tenant_id: int) -> list[ModelConnection]:
    with tenant_scope(tenant_id):
        return list(ModelConnection.objects.order_by("-is_default", "name"))


def _of_row(
    row: ModelConnection, model: str, price_in: Decimal | None, price_out: Decimal | None
) -> Endpoint:
    try:
        key = row.secret.reveal() if row.secret else ""
    except UnreadableSecret as error:
        message = _("The key of the model connection “%(name)s” cannot be read. %(error)s")
        raise ModelError(Cause.NOT_SET_UP, message % {"name": row, "error": error}) from None
    prices = None if price_in is None or price_out is None else (price_in, price_out)
    return Endpoint(row.tenant_id, row.name, row.base_url, key, model, prices)


def _of_server(tenant_id: int, model: str, prices: tuple[Decimal, Decimal] | None) -> Endpoint:
    address = settings.OPENAI_BASE_URL or _OPENAI
    return Endpoint(tenant_id, "", address, settings.OPENAI_API_KEY, model, prices)


def _server_has_one() -> bool:
    return bool(settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL)
