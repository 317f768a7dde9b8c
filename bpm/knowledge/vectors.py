"""Search by meaning: every vector of a knowledge base is compared, at one byte a dimension."""

from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from uuid import UUID

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from bpm.knowledge.keywords import Place
from bpm.knowledge.models import Block, Document, KnowledgeBase
from bpm.llm import client
from bpm.llm.endpoints import Endpoint
from bpm.llm.errors import Cause, ModelError

CACHED_BASES = 4


@dataclass(frozen=True, slots=True)
class _Loaded:
    document: int
    start: int
    vectors: NDArray[np.int8]
    lengths: NDArray[np.float32]


def embed(endpoint: Endpoint, texts: list[str]) -> NDArray[np.int8]:
    vectors = client.embed(endpoint, texts)
    if len({len(vector) for vector in vectors}) != 1 or not vectors[0]:
        raise ModelError(Cause.REJECTED, _("The embedding model's vectors are empty or uneven."))
    matrix = np.array(vectors)
    peaks = np.abs(matrix).max(axis=1, keepdims=True).clip(min=1e-30)
    return np.asarray(np.rint(matrix / peaks * 127), np.int8)


def best(
    base: KnowledgeBase, endpoint: Endpoint, model: str, query: str, limit: int
) -> list[Place]:
    """Among the passages that `model` has embedded so far. Raises `ModelError`."""
    stored = Block.objects.filter(document__base=base, model=model)
    if not (ids := frozenset(stored.values_list("pk", flat=True))):
        return []
    wanted = embed(endpoint, [query])[0].astype(np.float32)
    scored: list[tuple[float, Place]] = []
    for block in _loaded(base.pk, ids):
        if block.vectors.shape[1] != len(wanted):
            _forget(block.document)
            continue
        scores = block.vectors.astype(np.float32) @ wanted / block.lengths
        top = np.argsort(-scores)[:limit]
        pairs = zip(scores[top].tolist(), (top + block.start).tolist(), strict=True)
        scored += [(score, (block.document, position)) for score, position in pairs if score > 0]
    return [place for _score, place in nlargest(limit, scored)]


@lru_cache(maxsize=CACHED_BASES)
def _loaded(base_id: int, ids: frozenset[UUID]) -> list[_Loaded]:
    loaded = []
    for block in Block.objects.filter(document__base=base_id).iterator(chunk_size=20):
        if block.pk in ids:
            vectors = np.frombuffer(block.vectors, np.int8).reshape(block.end - block.start, -1)
            lengths = np.linalg.norm(vectors.astype(np.float32), axis=1).clip(min=1)
            loaded.append(_Loaded(block.document_id, block.start, vectors, lengths))
    return loaded


def _forget(document_id: int) -> None:
    """Another model now answers to the same name, so the document is embedded again."""
    Document.objects.filter(pk=document_id).update(embedded_with="")
    Block.objects.filter(document=document_id).delete()
