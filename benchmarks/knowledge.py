"""Times keyword search in a knowledge base of random English-like and Chinese passages.

    python benchmarks/knowledge.py 50000

It adds a tenant to the database in DATABASE_URL or OODER_HOME, so point those at scratch ones.
"""

import os
import random
import statistics
import string
import sys
import time
from itertools import accumulate
from uuid import uuid4

import django
from django.core.management import call_command
from django.db import connection, transaction

PASSAGES_PER_DOCUMENT = 100
VOCABULARY = 20_000
ORIGINALS = 10
"""The other documents are copies of these, made inside the database."""


def copy(original, name):
    counts = {"passage_count": original.passage_count, "term_count": original.term_count}
    document = original.base.documents.create(name=name, **counts)
    tables = {"passage": "position, heading, text", "shard": "base_id, bucket, postings"}
    with connection.cursor() as cursor:
        for table, columns in tables.items():
            cursor.execute(
                f"INSERT INTO knowledge_{table} (document_id, tenant_id, {columns}) "
                f"SELECT %s, tenant_id, {columns} FROM knowledge_{table} WHERE document_id = %s",
                [document.pk, original.pk],
            )


def main(size):
    from bpm.knowledge import services
    from bpm.tenants.scope import tenant_scope
    from bpm.tenants.services import create_tenant

    call_command("migrate", verbosity=0)
    base = services.create_base(create_tenant(f"t{uuid4().hex[:8]}", "Bench").pk, "bench")
    chance = random.Random(1)
    alphabets = [(string.ascii_lowercase, 6), ([chr(0x4E00 + n) for n in range(3000)], 2)]
    languages = [
        ["".join(chance.choices(letters, k=length)) for _ in range(VOCABULARY)]
        for letters, length in alphabets
    ]
    zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def text(chinese, words):
        chosen = chance.choices(languages[chinese], cum_weights=zipf, k=words)
        return ("" if chinese else " ").join(chosen)

    def content(chinese):
        return "\n\n".join(text(chinese, 120) for _ in range(PASSAGES_PER_DOCUMENT)).encode()

    started = time.process_time()
    originals = [services.add_document(base, f"{n}.txt", content(n % 2)) for n in range(ORIGINALS)]
    print(f"Adding a document: {(time.process_time() - started) / ORIGINALS:.2f} s of CPU")
    with tenant_scope(base.tenant_id), transaction.atomic():
        for number in range(ORIGINALS, size // PASSAGES_PER_DOCUMENT):
            copy(originals[number % ORIGINALS], f"{number}.txt")
        print(f"{sum(each.passage_count for each in base.documents.all())} passages")
    for chinese, language in enumerate(["English", "Chinese"]):
        times = []
        for _ in range(20):
            started = time.perf_counter()
            assert services.search(base, text(chinese, 6)).hits
            times.append((time.perf_counter() - started) * 1000)
        print(f"{language}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ooder.settings")
    django.setup()
    main(int(sys.argv[1]))
