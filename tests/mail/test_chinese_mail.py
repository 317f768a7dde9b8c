from bpm.tenants.models import Membership
from bpm.tenants.scope import tenant_scope
from ooder.api import Actor
from tests.flows import approval, flow


def test_each_person_is_written_to_in_their_own_language(acme, post):
    with tenant_scope(acme.id):
        Membership.objects.filter(username="bob").update(language="zh-hans")
    process = flow("start>boss>end", boss=approval("bob", "root") | {"name": "经理审批"})
    Actor(acme.slug, "root").publish(process | {"processDefId": "buy", "name": "采购"})
    Actor(acme.slug, "ann").start("buy", {})

    bob, root = post.collect()

    assert (bob["Subject"], root["Subject"]) == ("待审批：采购", "To approve: 采购")
    assert "“经理审批”等待你处理。" in bob.text
    assert "查看任务" in bob.html
