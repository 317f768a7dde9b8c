import re
from html import unescape

import pytest
from django.test import Client

from bpm.definitions import exchange, library
from bpm.runtime.jobs.running import run_due_jobs
from bpm.runtime.journal import events_after
from bpm.tenants.scope import tenant_scope
from ooder.api import Actor
from scenegroups.chat.answers import answers_to
from scenegroups.chat.models import Turn
from scenegroups.studio.catalogue import install


class Chat:
    """One person's browser. Each form that they send is followed by all the work that is due."""

    def __init__(self, company, username, mode):
        self.company, self.username, self.url = company, username, f"/chat?mode={mode}"
        self.browser = Client()
        self.browser.force_login(company.account(username))

    @property
    def page(self):
        response = self.browser.get(self.url)
        assert response.status_code == 200
        return response.text

    def form(self, kind):
        """The address and the filled-in inputs of the page's form of that class."""
        pattern = rf'<form class="{kind} [^>]*action="(.*?)".*?</form>'
        found = re.search(pattern, self.page, re.DOTALL)
        inputs = re.findall(r'<input [^>]*name="(.*?)"[^>]* value="(.*?)"', found[0])
        return unescape(found[1]), {name: unescape(value) for name, value in inputs}

    def send(self, kind, **typed):
        address, fields = self.form(kind)
        response = self.browser.post(address, fields | typed)
        run_due_jobs()
        return response

    def say(self, message, **more):
        response = self.send("composer", message=message, **more)
        assert response.status_code == 302, response.text
        self.url = response.url

    @property
    def answer(self):
        with tenant_scope(self.company.id):
            return answers_to(self.company.caller(self.username), [Turn.objects.last()])[0]

    @property
    def events(self):
        """The names of the last turn's events, over all the flows that the page follows."""
        with tenant_scope(self.company.id):
            events = [e for flow in self.answer.flows for e in events_after(flow.id, 0, 5000)]
        return [event.name for event in sorted(events, key=lambda event: event.at)]


@pytest.fixture
def chat(acme):
    return lambda username, mode="work": Chat(acme, username, mode)


@pytest.fixture
def leave(acme):
    leave = library.read("leave")
    exchange.create_missing_roles(acme.caller("root"), leave)
    Actor("acme", "root").publish(leave)


@pytest.fixture
def studio(acme, leave):
    install(acme.id)
