# ruff: noqa: N815
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bpm.rest.serializers import StrictSerializer
from bpm.rest.views import TenantView
from humantasks.moving import services


class MigrationSerializer(StrictSerializer):
    processDefId = serializers.CharField()
    toVersion = serializers.IntegerField()
    fromVersion = serializers.IntegerField(
        default=None, allow_null=True, help_text="By default, every other version."
    )
    mapping = serializers.DictField(
        child=serializers.CharField(allow_null=True),
        default=None,
        allow_null=True,
        help_text="Old activity id to new. An activity that is left out keeps its id.",
    )
    dryRun = serializers.BooleanField(default=False)


class RefusedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    reason = serializers.CharField()


class MissedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    approvals = serializers.ListField(child=serializers.CharField())


class MigratedSerializer(serializers.Serializer[Any]):
    migrated = serializers.ListField(child=serializers.UUIDField())
    refused = RefusedSerializer(many=True)
    missed = MissedSerializer(
        many=True, required=False, help_text="From a dry run: new approvals already gone past."
    )


class MigrationsView(TenantView):
    @extend_schema(
        operation_id="migrate_instances",
        summary="Move running instances to another version",
        description="For admins. Each is moved whole, or refused with its reason.",
        request=MigrationSerializer,
        responses=MigratedSerializer,
    )
    def post(self, request: Request) -> Response:
        self.caller.require_admin()
        given = MigrationSerializer.parse(request.data)
        outcome = services.migrate(
            self.caller,
            given["processDefId"],
            given["toVersion"],
            given["mapping"],
            from_version=given["fromVersion"],
            dry_run=given["dryRun"],
        )
        refused = [{"id": pk, "reason": reason} for pk, reason in outcome.refused.items()]
        answer: dict[str, Any] = {"migrated": outcome.migrated, "refused": refused}
        if outcome.missed:
            answer["missed"] = [{"id": pk, "approvals": to} for pk, to in outcome.missed.items()]
        return Response(answer)
