"""BM25 over an index in plain rows, so that both databases give the same ranking.

A row for each term and passage would be millions. Terms are hashed into buckets, and one row packs
a bucket's postings in one document. A search reads only the buckets of its own terms.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from django.db.models import Sum

from bpm.knowledge import terms
from bpm.knowledge.models import KnowledgeBase, Shard

BUCKETS = 512
MAX_QUERY_TERMS = 64
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_POSTING = np.dtype([("term", "<u8"), ("position", "<u2"), ("count", "<u2"), ("length", "<u2")])
_POSITIONS = 2**16

Place: TypeAlias = tuple[int, int]
"""A document's id, and a passage's position in it."""


def index(texts: Sequence[str]) -> tuple[dict[int, bytes], int]:
    """The postings by bucket, and how many terms there were."""
    buckets, total = defaultdict(list), 0
    for position, text in enumerate(texts):
        found = terms.of_passage(text)
        total += len(found)
        for term, count in Counter(found).items():
            code = _code(term)
            buckets[code % BUCKETS].append((code, position, count, len(found)))
    return {bucket: np.array(rows, _POSTING).tobytes() for bucket, rows in buckets.items()}, total


def best(base: KnowledgeBase, query: str, limit: int) -> list[Place]:
    codes = [_code(term) for term in terms.of_query(query)[:MAX_QUERY_TERMS]]
    shards = Shard.objects.filter(base=base, bucket__in={code % BUCKETS for code in codes})
    rows = list(shards.values_list("document_id", "postings"))
    totals = base.documents.aggregate(passages=Sum("passage_count"), terms=Sum("term_count"))
    if not (rows and totals["terms"]):
        return []
    postings = np.frombuffer(b"".join(packed for _, packed in rows), _POSTING)
    sizes = [len(packed) // _POSTING.itemsize for _, packed in rows]
    documents = np.repeat([document for document, _ in rows], sizes)
    all_terms, usual_length = postings["term"].copy(), totals["terms"] / totals["passages"]
    places, scores = [], []
    for code in codes:
        where = np.flatnonzero(all_terms == np.uint64(code))
        found = postings[where]
        rarity = math.log((totals["passages"] + 1) / (len(found) + 0.5))
        length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * found["length"] / usual_length
        scores.append(rarity * found["count"] / (found["count"] + _SATURATION * length))
        places.append(documents[where] * _POSITIONS + found["position"])
    distinct, which = np.unique(np.concatenate(places), return_inverse=True)
    order = np.argsort(-np.bincount(which, np.concatenate(scores)), kind="stable")
    return [divmod(int(place), _POSITIONS) for place in distinct[order[:limit]]]


@lru_cache(maxsize=100_000)
def _code(term: str) -> int:
    return int.from_bytes(blake2b(term.encode(), digest_size=8).digest())
