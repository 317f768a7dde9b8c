import pytest

from bpm.definitions.models import Process
from bpm.definitions.publishing import publish
from bpm.kernel.reading import read_document
from bpm.tenants.scope import tenant_scope

PURCHASE = b"""
processDefId: purchase
name: Purchase approval
classification: finance
title: "{{ order }} for {{ amount }}"
description: "Two lines,\\nand a space at the end "
variables:
  type: object
  properties:
    order: {type: string}
    amount: {type: number, minimum: 0.10}
guardConfig: {maxRetry: 0, noMatchPolicy: ESCALATE_HUMAN}
swimLanes:
  - {swimLaneId: finance, name: Finance, assignee: {role: finance}}
activities:
  - {activityId: start, activityType: START}
  - activityId: manager
    activityType: HUMAN
    humanMode: APPROVAL
    config: {assignee: {manager: 1}}
  - {activityId: budget, activityType: HUMAN, humanMode: APPROVAL, swimLaneId: finance}
  - activityId: book
    activityType: SUBPROCESS
    config:
      activities:
        - {activityId: begin, activityType: START}
        - {activityId: done, activityType: END}
      transitions: [{sourceId: begin, targetId: done}]
  - {activityId: end, activityType: END, config: {outputs: {gross: amount * 1.2}}}
transitions:
  - {sourceId: start, targetId: manager}
  - {sourceId: manager, targetId: budget, condition: amount > 1000, priority: -1}
  - {sourceId: manager, targetId: book, default: true}
  - {sourceId: budget, targetId: book}
  - {sourceId: book, targetId: end}
"""


@pytest.fixture
def purchase():
    return read_document(PURCHASE)


@pytest.fixture
def root(acme):
    """Acme's admin, with Acme in scope."""
    with tenant_scope(acme.id):
        yield acme.caller("root")


@pytest.fixture
def process(root, purchase):
    publish(root, purchase)
    return Process.objects.get()


@pytest.fixture
def browser(client, acme):
    client.force_login(acme.account("root"))
    return client
