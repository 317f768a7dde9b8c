from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError
from rest_framework import exceptions, pagination
from rest_framework.request import Request
from rest_framework.response import Response

from bpm.kernel.errors import Invalid


class Pagination(pagination.CursorPagination):
    """`{results, next}`. A cursor stays right while rows are added, and costs no count."""

    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500
    ordering: Any = "pk"

    def paginate_queryset(
        self, queryset: Any, request: Request, view: Any = None
    ) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (exceptions.NotFound, ValidationError, ValueError, OverflowError, DataError):
            if self.cursor_query_param not in request.query_params:
                raise
            raise Invalid("The cursor is not one that `next` gave.") from None

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": link},
        }
