"""Embedding documents in the background, a block at a time, with the tenant's present model."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.knowledge.models import Block, Document
from bpm.llm.endpoints import Endpoint, embedder
from bpm.llm.errors import ModelError
from bpm.tenants.scope import tenant_scope

BLOCK_PASSAGES = 128
LEASE = timedelta(minutes=10)
PAUSE_AFTER_FAILURE = timedelta(minutes=2)


def model_of(endpoint: Endpoint) -> str:
    """Vectors can be compared only with those of the same model at the same server."""
    return f"{endpoint.model} at {endpoint.base_url}"


def embed_due() -> datetime | None:
    """One block for each tenant, so that a large upload holds up no other."""
    with scopes_disabled():
        tenants = list(Document.objects.order_by().values_list("tenant_id", flat=True).distinct())
    busy = [tenant_id for tenant_id in tenants if _take_turn(tenant_id)]
    return timezone.now() if busy else None


def _take_turn(tenant_id: int) -> bool:
    try:
        endpoint = embedder(tenant_id)
    except ModelError:  # Its key is unreadable, which the admin page says.
        return False
    if not endpoint:
        return False
    with tenant_scope(tenant_id):
        now = timezone.now()
        due = Document.objects.filter(embed_after__lte=now).exclude(
            embedded_with=model_of(endpoint)
        )
        document = due.order_by("embed_after").first()
        if not (document and due.filter(pk=document.pk).update(embed_after=now + LEASE)):
            return False
        return _embed_block(document, endpoint, now + LEASE)


def _embed_block(document: Document, endpoint: Endpoint, lease: datetime) -> bool:
    from bpm.knowledge import vectors

    model, held = model_of(endpoint), Document.objects.filter(pk=document.pk, embed_after=lease)
    start = document.blocks.filter(model=model).aggregate(end=Max("end"))["end"] or 0
    passages = document.passages.filter(position__gte=start).order_by("position")[:BLOCK_PASSAGES]
    texts = [f"{passage.heading}\n{passage.text}".strip() for passage in passages]
    try:
        packed = vectors.embed(endpoint, texts).tobytes() if texts else b""
    except ModelError as error:
        held.update(embed_after=timezone.now() + PAUSE_AFTER_FAILURE, embedding_error=str(error))
        return False
    end = start + len(texts)
    finished = model if end >= document.passage_count else ""
    with transaction.atomic():
        # Not if the document was deleted meanwhile, or the lease ran out.
        kept = held.update(embed_after=timezone.now(), embedded_with=finished, embedding_error="")
        if kept and texts:
            document.blocks.exclude(model=model).delete()
            Block.objects.create(
                document=document, model=model, start=start, end=end, vectors=packed
            )
    return True
