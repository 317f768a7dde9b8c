"""Someone with the database, but not the key, tries to rewrite history."""

from datetime import UTC, datetime, timedelta
from io import StringIO
from types import SimpleNamespace

import pytest
import time_machine
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction

from bpm.runtime.append_only import drop_triggers
from bpm.runtime.models import Chapter, Instance
from bpm.tenants.scope import tenant_scope
from humantasks.audit.reading import with_entries


def verify(*arguments):
    printed = StringIO()
    try:
        call_command("audit", "verify", *arguments, stdout=printed)
    except CommandError as error:
        return False, f"{printed.getvalue()}{error}"
    return True, printed.getvalue()


def sql(statement, values=None):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


def tamper(request, *statements):
    """Each is about this request's rows, and may name its three entries and two tables."""
    drop_triggers(None, SimpleNamespace(connection=connection, execute=sql))
    with tenant_scope(request.head.tenant_id):
        numbers = Chapter.objects.filter(instance=request.head.id).order_by("number")
        ends = list(numbers.values_list("number", flat=True))
    key = f"'{request.head.id.hex}'"
    for statement in statements:
        filled = statement.format(*ends, entry=f"instance_id = {key} AND number", row=f"id = {key}")
        sql(filled.replace("CHAPTER", "runtime_chapter").replace("INSTANCE", "runtime_instance"))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Chapter.objects.update(actor="eve"),
        lambda: Chapter.objects.all().delete(),
        lambda: Chapter.objects.first().save(),
        lambda: Chapter.objects.first().delete(),
        lambda: Instance.objects.all().delete(),
        lambda: sql("UPDATE runtime_chapter SET actor = 'eve'"),
        lambda: sql("DELETE FROM runtime_chapter"),
    ],
)
def test_the_journal_is_append_only(purchases, acme, attempt):
    purchases.start()
    with tenant_scope(acme.id), pytest.raises(IntegrityError), transaction.atomic():
        attempt()


def test_an_untouched_journal_verifies_whatever_its_text(purchases, rivals):
    purchases.approved(item='桌子 "\\ \n\u2028 😀', amount=0.10)
    rivals.start()
    intact, printed = verify()
    assert intact
    assert "acme: intact. Requests: 1, entries: 3." in printed
    assert "rival: intact. Requests: 1, entries: 1." in printed


@pytest.mark.parametrize(
    ("statements", "finding"),
    [
        (["UPDATE CHAPTER SET events = replace(events, '250', '25') WHERE {entry} > 0"], "altered"),
        (["UPDATE CHAPTER SET events = 'oops' WHERE {entry} = {1}"], "altered"),
        (["UPDATE CHAPTER SET actor = 'eve' WHERE {entry} = {1}"], "altered"),
        (["UPDATE CHAPTER SET at = '2020-01-01 00:00:00' WHERE {entry} = {2}"], "altered"),
        (["DELETE FROM CHAPTER WHERE {entry} = {0}"], "missing"),
        (["DELETE FROM CHAPTER WHERE {entry} = {1}"], "missing"),
        (["DELETE FROM CHAPTER WHERE {entry} > 0"], "cut off after event 0"),
        (
            [
                "UPDATE CHAPTER SET number = 0 WHERE {entry} = {1}",
                "UPDATE CHAPTER SET number = {1} WHERE {entry} = {2}",
                "UPDATE CHAPTER SET number = {2} WHERE {entry} = 0",
            ],
            "out of place",
        ),
        (
            [
                "DELETE FROM CHAPTER WHERE {entry} = {2}",
                "UPDATE INSTANCE SET last_event = {1} WHERE {row}",
            ],
            "cut off",
        ),
        (["DELETE FROM INSTANCE WHERE {row}"], "its row was deleted"),
        (["UPDATE INSTANCE SET variables = '{{}}' WHERE {row}"], "its data is not"),
    ],
)
def test_tampering_is_found_and_named(purchases, statements, finding):
    request, untouched = purchases.approved(), purchases.start()
    tamper(request, *statements)
    intact, printed = verify("acme")
    assert not intact
    assert f"request {request.id}: " in printed
    assert finding in printed
    assert untouched.id not in printed


def test_later_work_does_not_heal_a_cut(purchases):
    request = purchases.approve("bob", purchases.start())
    tamper(
        request,
        "DELETE FROM CHAPTER WHERE {entry} = {1}",
        "UPDATE INSTANCE SET last_event = {0} WHERE {row}",
    )
    purchases.approve("dan", request)
    assert "altered or moved" in verify()[1]


def test_work_done_during_a_check_is_left_for_the_next(purchases, acme):
    request = purchases.start()
    with tenant_scope(acme.id):
        rows = list(Instance.objects.all())
        purchases.approve("bob", request)
        assert [len(list(entries)) for _, entries in with_entries(rows)] == [1]


def test_a_key_is_rotated_and_a_missing_one_is_not_called_tampering(purchases, settings):
    request = purchases.start()
    settings.OODER_JOURNAL_KEYS = ["n" * 32, *settings.OODER_JOURNAL_KEYS]
    purchases.approve("bob", request)
    assert verify()[0]
    settings.OODER_JOURNAL_KEYS = ["n" * 32]
    intact, printed = verify()
    assert not intact
    assert "this server does not have" in printed
    assert request.id not in printed
    settings.OODER_JOURNAL_KEYS = ["short"]
    with pytest.raises(ImproperlyConfigured, match="OODER_JOURNAL_KEYS"):
        purchases.start()


def test_a_checkpoint_finds_a_request_that_has_gone_whole(purchases):
    request = purchases.approved()
    with time_machine.travel(datetime.now(UTC) + timedelta(hours=1)):
        kept = verify("acme")[1].split()[-1]
        purchases.start()
    assert verify("acme", "--checkpoint", kept)[0]
    # In this order the triggers allow it, as they would for a retention job.
    sql("DELETE FROM runtime_instance WHERE id = %s", [request.head.id.hex])
    sql("DELETE FROM runtime_chapter WHERE instance_id = %s", [request.head.id.hex])
    assert verify("acme")[0]
    intact, printed = verify("acme", "--checkpoint", kept)
    assert not intact
    assert "it had 3 entries, and has 0" in printed
    assert "is not a checkpoint" in verify("acme", "--checkpoint", "soon")[1]
