"""The terms of a text. Chinese has no spaces, so each pair of neighbours there is a term."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_IGNORED = re.compile(r"[\u0300-\u036f]|(?<=\d),(?=\d{3}(?!\d))")  # Accents, and commas in 1,500.
_BREAK_IN_WORD = re.compile(rf"(?<=[{_UNSPACED}])\s(?=[{_UNSPACED}])")
_COMMON = frozenset(
    "a an and are as at be by can do does for from how i in is of on or s that the this to was "  # noqa: SIM905
    "what when where which with".split()
)
_LONGEST_WORD = 40


def of_passage(text: str) -> list[str]:
    """With single characters too, for a query that has only one."""
    joined = _BREAK_IN_WORD.sub("", text)  # A PDF breaks lines anywhere.
    return [term for run, terms in _runs(joined) for term in (*terms, *run)]


def of_query(text: str) -> list[str]:
    return list(dict.fromkeys(term for run, terms in _runs(text) for term in terms or run))


def _runs(text: str) -> Iterator[tuple[str, list[str]]]:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    for run, word in _RUN.findall(unicodedata.normalize("NFC", plain)):
        if run:
            yield run, [left + right for left, right in pairwise(run)]
        elif word not in _COMMON:
            yield "", [_stem(word[:_LONGEST_WORD])]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A new stemmer each time, because one cannot be shared between threads.
    return str(snowballstemmer.stemmer("english").stemWord(word))
