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

PASSAGES_PER_DOCUMENT = 100
VOCABULARY = 20_000


def main(size):
    from bpm.knowledge import services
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

    started, passages = time.perf_counter(), 0
    for number in range(size // PASSAGES_PER_DOCUMENT):
        content = "\n\n".join(text(number % 2, 120) for _ in range(PASSAGES_PER_DOCUMENT))
        passages += services.add_document(base, f"{number}.txt", content.encode()).passage_count
    print(f"{passages} passages added in {time.perf_counter() - started:.1f} s")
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
