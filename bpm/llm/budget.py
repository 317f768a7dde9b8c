"""What a tenant has spent on models this month, and whether it may spend more."""

from datetime import UTC, date, datetime
from decimal import Decimal

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from bpm.llm.endpoints import Endpoint
from bpm.llm.errors import Cause, ModelError
from bpm.llm.models import Budget, Usage
from bpm.tenants.scope import tenant_scope

# The ORM cannot add to a row that it may have to insert, and give the sums, in one statement.
_CHARGE = (
    f"INSERT INTO {Usage._meta.db_table} AS u "  # noqa: S608
    "(tenant_id, month, calls, tokens, server_tokens, cost) "
    "VALUES (%s, %s, 1, %s, %s, %s) ON CONFLICT (tenant_id, month) DO UPDATE "
    "SET calls = u.calls + 1, tokens = u.tokens + excluded.tokens, cost = u.cost + excluded.cost, "
    "server_tokens = u.server_tokens + excluded.server_tokens "
    "RETURNING tokens, server_tokens, cost"
)
# The checkpoint that follows a call waits for the disk, and so makes this durable too.
_WITHOUT_WAITING = ", set_config('synchronous_commit', 'off', true)"


class Meter:
    """For one run of calls. Each charge tells it what all workers have spent."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._share = settings.OODER_MODEL_TOKENS_PER_TENANT if endpoint.is_servers else None
        with tenant_scope(endpoint.tenant_id):
            self._budget = Budget.objects.first()
            rows = Usage.objects.filter(month=_this_month())
            is_limited = self._budget or self._share is not None
            used = is_limited and rows.values_list("tokens", "server_tokens", "cost").first()
        self._tokens, self._server_tokens, self._cost = used or (0, 0, Decimal())

    def check(self) -> None:
        if self._share is not None and self._server_tokens >= self._share:
            message = _(
                "This month's share of the server's AI model is used up. An admin can add one "
                "under “Model connections”, or ask whoever runs this server for more."
            )
            raise ModelError(Cause.BUDGET, message)
        if not (budget := self._budget):
            return
        if budget.cost is not None and self._endpoint.prices is None:
            message = _(
                "The monthly budget limits cost, and the model “%(model)s” has no prices. "
                "An admin can enter them under “Model connections”."
            )
            raise ModelError(Cause.NOT_SET_UP, message % {"model": self._endpoint.model})
        if (budget.tokens is not None and self._tokens >= budget.tokens) or (
            budget.cost is not None and self._cost >= budget.cost
        ):
            message = _("This month's budget for AI models is used up. An admin can raise it.")
            raise ModelError(Cause.BUDGET, message)

    def charge(self, tokens_in: int, tokens_out: int) -> None:
        cost = self._endpoint.cost(tokens_in, tokens_out) or Decimal()
        tokens = tokens_in + tokens_out
        servers = tokens if self._endpoint.is_servers else 0
        values = (self._endpoint.tenant_id, _this_month(), tokens, servers, cost)
        alone = connection.vendor == "postgresql" and not connection.in_atomic_block
        with connection.cursor() as cursor:
            cursor.execute(_CHARGE + _WITHOUT_WAITING * alone, values)
            self._tokens, self._server_tokens, total = cursor.fetchall()[0][:3]
        self._cost = Decimal(str(total))


def _this_month() -> date:
    return datetime.now(UTC).date().replace(day=1)
