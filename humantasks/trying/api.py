# ruff: noqa: N815
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bpm.rest.serializers import StrictSerializer
from bpm.rest.views import TenantView
from humantasks.trying.services import simulate


class SimulationSerializer(StrictSerializer):
    definition = serializers.DictField()
    requester = serializers.CharField()
    variables = serializers.DictField(default=None, allow_null=True)
    results = serializers.DictField(
        default=None,
        allow_null=True,
        help_text="By activity id: `{output, variables, decision, route, trigger}`, each optional.",
    )


class PathStepSerializer(serializers.Serializer[Any]):
    activityId = serializers.CharField(source="node.id")
    assignees = serializers.ListField(child=serializers.CharField())


class NeedSerializer(serializers.Serializer[Any]):
    activityId = serializers.CharField(source="step")
    variable = serializers.CharField(help_text="Empty for its output or its choice of route.")


class StopSerializer(serializers.Serializer[Any]):
    activityId = serializers.CharField(source="node.id")
    problem = serializers.CharField(help_text="Why a real request would stop here too.")
    dependsOn = NeedSerializer(source="needs", many=True)


class RouteSerializer(serializers.Serializer[Any]):
    path = PathStepSerializer(source="steps", many=True)
    stops = StopSerializer(many=True, help_text="Empty if the path is complete.")
    outcome = serializers.CharField(allow_null=True)


class SimulationsView(TenantView):
    @extend_schema(
        operation_id="simulate_definition",
        summary="See the route that a request would take if everyone approves",
        description="For admins. Nothing is stored or called.",
        request=SimulationSerializer,
        responses=RouteSerializer,
    )
    def post(self, request: Request) -> Response:
        self.caller.require_admin()
        given = SimulationSerializer.parse(request.data)
        route = simulate(self.caller, given.pop("definition"), **given)
        return Response(RouteSerializer(route).data)
