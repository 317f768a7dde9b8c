"""An instance's row as a plain object, which is what the write path loads and stores."""

from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

import msgspec

from bpm.kernel.state import State
from bpm.kernel.values import Variables
from bpm.runtime.models import Instance

decode_state = msgspec.json.Decoder(State, float_hook=Decimal).decode


class Head(msgspec.Struct, omit_defaults=True):
    id: UUID
    tenant_id: int
    version_id: UUID
    process_def_id: str
    started_at: datetime
    state: State
    variables: Variables
    revision: int
    last_event: int
    status: str
    title: str = ""
    requester: str = ""
    business_key: str = ""
    outcome: str = ""
    ended_at: datetime | None = None
    fingerprint: str = ""
    parent_id: UUID | None = None
    root_id: UUID | None = None
    ordinal: int = 0


def head_of(row: Instance) -> Head:
    columns: dict[str, Any] = {name: getattr(row, name) for name in Head.__struct_fields__}
    columns["state"] = decode_state(row.state)
    return Head(**columns)
