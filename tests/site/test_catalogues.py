"""Untranslated strings are allowed: they show in English, and `make messages` counts them."""

import re
from collections import Counter
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.utils.translation import to_locale


@pytest.fixture(params=[code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE])
def source(request):
    return Path(settings.LOCALE_PATHS[0], to_locale(request.param), "LC_MESSAGES/django.po")


def placeholders(text):
    return Counter(re.findall(r"%(?:\(\w+\))?[a-z%]", text))


def translations(catalogue):
    return {
        (entry.msgctxt, entry.msgid): list(entry.msgstr_plural.values()) or [entry.msgstr]
        for entry in catalogue.translated_entries()
    }


def test_the_compiled_catalogue_says_what_its_source_says(source):
    written = translations(polib.pofile(str(source)))
    compiled = translations(polib.mofile(str(source.with_suffix(".mo"))))
    assert written
    assert compiled == written, "Run `make messages`."


def test_a_translation_has_the_placeholders_of_its_english(source):
    for entry in polib.pofile(str(source)).translated_entries():
        *singulars, general = entry.msgstr_plural.values() or [entry.msgstr]
        given = placeholders(entry.msgid_plural or entry.msgid)
        assert placeholders(general) == given, general
        for text in singulars:  # "One request" may leave the number out.
            assert placeholders(text) <= given, text
