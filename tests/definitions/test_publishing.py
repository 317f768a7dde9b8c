from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection, connections, transaction
from django.test.utils import CaptureQueriesContext

from bpm.definitions import versions
from bpm.definitions.models import Process, Version
from bpm.definitions.publishing import (
    discard_changes,
    has_unpublished_changes,
    import_draft,
    publish,
    publish_draft,
)
from bpm.definitions.versions import all_latest, latest, published
from bpm.kernel.errors import Conflict, Forbidden, Invalid, NotFound
from bpm.kernel.values import loads


def stored():
    return Process.objects.get()


def test_a_new_version_leaves_the_old_one_as_it_was(acme, root, purchase):
    first = publish(root, purchase)
    second = publish(root, purchase | {"name": "Buying"})

    assert (first.number, second.number) == (1, 2)
    assert latest(acme.caller("ann").directory, "purchase").id == second.id
    assert published(first.id).graph.definition.name == "Purchase approval"
    assert stored().name == "Buying"
    assert not has_unpublished_changes(stored())


def test_only_an_admin_publishes(acme, purchase):
    with pytest.raises(Forbidden):
        publish(acme.caller("ann"), purchase)


def test_names_are_checked_against_the_tenant_and_nothing_is_stored(root, purchase):
    purchase["swimLanes"][0]["assignee"] = {"role": "legal"}
    purchase["activities"][1]["config"]["assignee"] = {"users": ["zoe"]}

    with pytest.raises(Invalid, match=r"(?s)legal.*zoe"):
        publish(root, purchase)
    assert not Process.objects.exists()


def test_a_process_may_call_one_that_was_just_published(root, purchase):
    publish(root, purchase | {"processDefId": "first"})
    purchase["activities"][3] = {
        "activityId": "book",
        "activityType": "CALL_ACTIVITY",
        "config": {"processDefId": "second"},
    }
    with pytest.raises(Invalid, match="no published process"):
        publish(root, purchase)

    publish(root, loads(Version.objects.get().document) | {"processDefId": "second"})

    assert publish(root, purchase).number == 1


@pytest.mark.django_db(transaction=True)
def test_admins_who_publish_at_once_get_consecutive_numbers(acme, purchase):
    caller = acme.caller("root")

    def number(_):
        with closing(connections["default"]):
            return publish(caller, purchase).number

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(number, range(4))) == [1, 2, 3, 4]


def test_publishing_a_document_spares_unpublished_edits(root, process, purchase):
    process.transitions.filter(target_id="budget").update(condition="amount > 5")

    publish(root, purchase | {"name": "Buying"})

    assert process.transitions.get(target_id="budget").condition == "amount > 5"
    assert has_unpublished_changes(stored())

    discard_changes(root, process)

    assert process.transitions.get(target_id="budget").condition == "amount > 1000"
    assert stored().name == "Buying"
    assert not has_unpublished_changes(stored())


def test_publishing_a_draft_keeps_its_comments_and_happens_once(root, process):
    config = "# Two levels up\nassignee: {manager: 2}"
    process.activities.filter(activity_id="manager").update(config=config)

    version = publish_draft(root, process)

    assert version.graph.definition.activities[1].config.assignee.manager == 2
    assert process.activities.get(activity_id="manager").config == config
    with pytest.raises(Conflict, match="no changes"):
        publish_draft(root, process)


def test_an_import_replaces_unpublished_edits_only_when_told_to(root, purchase):
    import_draft(root, purchase | {"transitions": []})

    with pytest.raises(Conflict, match="unpublished changes"):
        import_draft(root, purchase)
    assert import_draft(root, purchase, overwrite=True).transitions.count() == 5
    assert not Version.objects.exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda: Version.objects.get().save(),
        lambda: Version.objects.get().delete(),
        lambda: Version.objects.update(document="{}"),
        lambda: Version.objects.all().delete(),
        lambda: stored().versions.update(number=7),
    ],
)
def test_a_version_never_changes(process, change):
    with pytest.raises(Conflict):
        change()


def test_a_process_is_unknown_to_other_tenants(rival, process):
    with pytest.raises(NotFound):
        latest(rival.caller("root").directory, "purchase")


def test_versions_cost_two_queries_and_then_none(acme, root, purchase, django_assert_num_queries):
    for name in ("b", "a", "b"):
        publish(root, purchase | {"processDefId": name})
    directory = acme.caller("ann").directory
    versions._compiled.clear()

    with django_assert_num_queries(2):
        current = [(each.process_def_id, each.number) for each in all_latest(directory)]
    with django_assert_num_queries(0):
        latest(directory, "b")
    assert current == [("a", 1), ("b", 2)]


def test_a_version_that_was_rolled_back_is_not_remembered(acme, process, purchase):
    caller = acme.caller("root")
    with transaction.atomic():
        publish(caller, purchase)
        latest(acme.caller("root").directory, "purchase")
        latest(caller.directory, "purchase")
        transaction.set_rollback(True)

    assert latest(caller.directory, "purchase").number == 1


def test_only_so_many_versions_stay_compiled(root, purchase, monkeypatch):
    monkeypatch.setattr(versions, "MAX_COMPILED", 2)

    first, *later = (publish(root, purchase).id for _ in range(3))

    assert list(versions._compiled) == later
    assert published(first).number == 1


def test_a_longer_process_takes_no_more_queries_to_publish(root, process, purchase):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            publish(root, purchase)
        return len(captured)

    short = queries()
    for number in range(20):
        purchase["activities"].append({"activityId": f"end{number}", "activityType": "END"})
        purchase["transitions"].append({"sourceId": "book", "targetId": f"end{number}"})

    assert queries() == short
