from collections.abc import Mapping
from typing import IO, Any

from django.db.models import F
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from bpm.definitions.models import Version
from bpm.definitions.publishing import publish
from bpm.definitions.versions import current_rows
from bpm.kernel.reading import read_document
from bpm.kernel.values import Json, loads
from bpm.rest.json import read_body
from bpm.rest.views import TenantView

_EXAMPLE = {
    "processDefId": "leave",
    "name": "Leave request",
    "activities": [
        {"activityId": "start", "activityType": "START"},
        {
            "activityId": "manager",
            "activityType": "HUMAN",
            "humanMode": "APPROVAL",
            "config": {"assignee": {"manager": 1}},
        },
        {"activityId": "end", "activityType": "END"},
    ],
    "transitions": [
        {"sourceId": "start", "targetId": "manager"},
        {"sourceId": "manager", "targetId": "end"},
    ],
}


class DocumentParser(BaseParser):
    """Reads a body as a file is read, so that both get the same faults."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Json:
        return read_document(read_body(stream))


class PublishedSerializer(serializers.Serializer[Any]):
    processDefId = serializers.CharField()  # noqa: N815
    version = serializers.IntegerField()


class PublicationSerializer(PublishedSerializer):
    warnings = serializers.ListField(child=serializers.CharField(), required=False)


class DefinitionSerializer(PublishedSerializer):
    name = serializers.CharField(default="")
    classification = serializers.CharField(allow_null=True)
    roundType = serializers.CharField(allow_null=True)  # noqa: N815


class DefinitionsView(TenantView):
    parser_classes = [
        type("DocumentParser", (DocumentParser,), {"media_type": media_type})
        for media_type in (
            "application/json",
            "application/yaml",
            "application/x-yaml",
            "text/yaml",
        )
    ]

    @extend_schema(
        operation_id="list_definitions",
        summary="List the current version of each published process",
        description="For every member of the tenant, in the order of `processDefId`.",
        responses=DefinitionSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        rows = current_rows().annotate(process_def_id=F("process__process_def_id"))
        return self.page(rows, _summaries, "process_def_id")

    @extend_schema(
        operation_id="publish_definition",
        summary="Publish a definition as a new version",
        description="For admins. A refusal lists every fault in `errors`.",
        request=OpenApiTypes.OBJECT,
        examples=[OpenApiExample("One approval", _EXAMPLE, request_only=True)],
        responses={201: PublicationSerializer},
    )
    def post(self, request: Request) -> Response:
        # Before the body is read: only an admin may have the server parse YAML.
        self.caller.require_admin()
        warnings: list[str] = []
        version = publish(self.caller, request.data, warnings.append)
        answer: Json = {"processDefId": version.process_def_id, "version": version.number}
        if warnings:
            answer["warnings"] = warnings
        return Response(answer, status.HTTP_201_CREATED)


def _summaries(rows: list[Version]) -> Json:
    documents = [{**loads(row.document), "version": row.number} for row in rows]
    return DefinitionSerializer(documents, many=True).data
