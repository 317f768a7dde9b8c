"""SERVICE tasks: turn an activity's templates into one HTTP request."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from urllib.parse import quote

from bpm.executors.base import Attempt, Executor
from bpm.kernel.document import Activity
from bpm.kernel.errors import ExpressionError
from bpm.kernel.expressions import render, render_json
from bpm.kernel.values import Json, dumps
from bpm.kernel.vocabulary import TaskMode
from bpm.kernel.wording import quote as quoted
from bpm.kernel.work import Result
from bpm.tenants.scope import tenant_scope

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
DOT_SEGMENT = re.compile(r"[^?#]*/\.\.?(?:[/?#]|$)")


class ServiceExecutor(Executor):
    name = "service"

    def handles(self, activity: Activity) -> bool:
        return activity.task_mode is TaskMode.SERVICE and not activity.config.executor

    def faults(self, activity: Activity, tenant_id: int | None) -> Iterator[tuple[str, str]]:
        if name := activity.config.http and activity.config.http.connection:
            yield from (("http.connection", fault) for fault in connection_faults(name, tenant_id))

    def prepare(self, activity: Activity, names: Mapping[str, Json]) -> Json:
        http = activity.config.http
        assert http is not None, "publishing refuses a SERVICE without one"
        return {
            "connection": http.connection,
            "method": http.method,
            "url": _url(http.url.strip(), names, is_path=bool(http.connection)),
            "headers": {name: _header(name, text, names) for name, text in http.headers.items()},
            # As text, so that storing the job changes neither the order of keys nor a decimal.
            "body": None if http.body is None else dumps(render_json(http.body, names)).decode(),
        }

    def run(self, request: Json, attempt: Attempt) -> Result:
        # Most commands make no call, and should not pay for loading the HTTP client.
        from bpm.executors import connections, http

        arguments = {**request, "idempotency_key": attempt.idempotency_key}
        if name := arguments.pop("connection"):
            with tenant_scope(attempt.tenant_id):
                return Result(connections.call(name, **arguments))
        return Result(http.call(**arguments))


def connection_faults(name: str, tenant_id: int | None) -> Iterator[str]:
    from bpm.executors.models import Connection

    if tenant_id is not None:
        with tenant_scope(tenant_id):
            exists = Connection.objects.filter(name=name).exists()
        if not exists:
            yield f"There is no connection {quoted(name)}. Add it first."


def _url(template: str, names: Mapping[str, Json], *, is_path: bool) -> str:
    """Values stay text, except that one at the very start of a whole URL is the address itself."""
    position = count()

    def escape(text: str) -> str:
        is_address = next(position) == 0 and template.startswith("{{") and not is_path
        return text if is_address else quote(text, safe="")

    url = render(template, names, escape=escape)
    # Encoding does not help here: servers read %2E%2E as the parent folder too.
    if DOT_SEGMENT.match(f"/{url}"):
        raise ExpressionError("The URL would have '.' or '..' as a part of its path.")
    return url


def _header(name: str, template: str, names: Mapping[str, Json]) -> str:
    value = render(template, names).strip()
    if _CONTROL_CHARACTER.search(value):
        raise ExpressionError(f"The header {name} would hold a line break or control character.")
    return value
