"""What a tenant has spent on models this month, and whether it may spend more."""

from datetime import UTC, date, datetime
from decimal import Decimal

from django.db import connection
from django.utils.translation import gettext as _

from bpm.llm.endpoints import Endpoint
from bpm.llm.errors import Cause, ModelError
from bpm.llm.models import Budget, Usage
from bpm.tenants.scope import tenant_scope

# The ORM cannot add to a row that it may have to insert, and give the sums, in one statement.
_CHARGE = (
    f"INSERT INTO {Usage._meta.db_table} AS u (tenant_id, month, calls, tokens, cost) "  # noqa: S608
    "VALUES (%s, %s, 1, %s, %s) ON CONFLICT (tenant_id, month) DO UPDATE "
    "SET calls = u.calls + 1, tokens = u.tokens + excluded.tokens, cost = u.cost + excluded.cost "
    "RETURNING tokens, cost"
)
# The checkpoint that follows a call waits for the disk, and so makes this durable too.
_WITHOUT_WAITING = ", set_config('synchronous_commit', 'off', true)"


class Meter:
    """For one run of calls. Each charge tells it what all workers have spent."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        with tenant_scope(endpoint.tenant_id):
            self._budget = Budget.objects.first()
            used = self._budget and Usage.objects.filter(month=_this_month()).first()
        self._tokens, self._cost = (used.tokens, used.cost) if used else (0, Decimal())

    def check(self) -> None:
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
        values = (self._endpoint.tenant_id, _this_month(), tokens_in + tokens_out, cost)
        alone = connection.vendor == "postgresql" and not connection.in_atomic_block
        with connection.cursor() as cursor:
            cursor.execute(_CHARGE + _WITHOUT_WAITING * alone, values)
            self._tokens, total = cursor.fetchall()[0][:2]
        self._cost = Decimal(str(total))


def _this_month() -> date:
    return datetime.now(UTC).date().replace(day=1)
