# ruff: noqa: N815
"""What the calls take. The services check what it means."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from bpm.kernel.errors import Invalid
from bpm.kernel.vocabulary import Decision, InstanceStatus, Mode, Operation
from bpm.rest.pagination import Pagination
from bpm.rest.serializers import StrictSerializer
from humantasks.rules.acts import MAX_COMMENT_LENGTH


class StartSerializer(StrictSerializer):
    processDefId = serializers.CharField()
    variables = serializers.DictField(required=False, allow_null=True)
    businessKey = serializers.CharField(
        required=False, allow_null=True, allow_blank=True, trim_whitespace=False
    )


class InstanceOperationSerializer(serializers.Serializer[Any]):
    """PAUSE, RESUME, TERMINATE, COMMENT or NUDGE."""

    operation = serializers.ChoiceField(list(Operation))
    comment = serializers.CharField(
        required=False, max_length=MAX_COMMENT_LENGTH, help_text="TERMINATE needs one."
    )


class TaskOperationSerializer(InstanceOperationSerializer):
    """One of the task's `availableOperations`."""

    decision = serializers.ChoiceField(
        list(Decision), required=False, help_text="SEND on an APPROVAL needs one."
    )
    variables = serializers.DictField(required=False, help_text="Only those in `form.edit`.")
    route = serializers.CharField(required=False, help_text="The activity that SEND goes on to.")
    target = serializers.CharField(required=False, help_text="For RETURN and SPECIAL_SEND.")
    to = serializers.CharField(required=False, help_text="A username.")
    mode = serializers.ChoiceField(
        list(Mode), required=False, help_text="For DELEGATE_H2H and ADD_SIGNER."
    )
    skillId = serializers.CharField(required=False, help_text="For DELEGATE_H2T.")


def operation_fields(request: Request) -> Mapping[str, Any]:
    """The two serializers above only describe these: `Act` checks them, for every interface."""
    body: object = request.data
    if not isinstance(body, Mapping):
        raise Invalid('Give an object, such as {"operation": "SEND"}.')
    return body


class Filter(StrictSerializer):
    """Each field's `source` is the column that it is compared with."""

    @classmethod
    def lookups(cls, request: Request) -> dict[str, Any]:
        paging = (Pagination.cursor_query_param, Pagination.page_size_query_param)
        return cls.parse({k: v for k, v in request.query_params.items() if k not in paging})


class StatusField(serializers.ChoiceField):
    def to_internal_value(self, data: object) -> str:
        return super().to_internal_value(str(data).upper())


class InstanceFilter(Filter):
    processDefId = serializers.CharField(source="process_def_id", required=False)
    status = StatusField(list(InstanceStatus), required=False)
    businessKey = serializers.CharField(
        source="business_key", required=False, trim_whitespace=False
    )


class TaskFilter(Filter):
    instance = serializers.UUIDField(required=False, help_text="Only the tasks of this instance.")
