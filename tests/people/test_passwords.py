import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from bpm.tenants.importing import PersonRow, import_people
from bpm.tenants.services import set_password
from humantasks.mail import outbox

OLD, NEW = "correct horse battery", "a quite different one"


@pytest.fixture
def links(settings, mailoutbox):
    settings.OODER_MAIL, settings.OODER_PUBLIC_URL = True, "http://testserver"

    def delivered():
        outbox.deliver_due()
        return [(mail.to[0], re.search(r"http://\S+", mail.body)[0]) for mail in mailoutbox]

    return delivered


def choose(browser, link):
    form = browser.get(link).url
    return browser.post(form, {"new_password1": NEW, "new_password2": NEW}, follow=True)


def test_an_invitation_lets_someone_in_once(committed, client, links):
    client.force_login(committed.company.account("root"))
    form = {"action": "invite", "_selected_action": committed.id_of("ann")}
    client.post("/admin/tenants/membership/", form)
    ((to, link),) = links()
    assert "ann@acme.example" in to
    assert "you are signed in" in choose(Client(), link).text
    assert "no longer works" in Client().get(link).text
    assert Client().login(username="ann@acme.example", password=NEW)


def test_asking_for_a_reset_tells_nothing_and_floods_nobody(committed, client, links):
    committed.load("bob,bob@acme.example,,,,,no,")
    addresses = ["ANN@acme.example", "ann@acme.example", "bob@acme.example", "who@acme.example"]
    pages = {client.post("/password/forgot", {"email": a}, follow=True).text for a in addresses}
    assert len(pages) == 1
    assert ["ann@acme.example" in to for to, _ in links()] == [True]


def test_only_the_mailbox_opens_a_second_tenant(committed, rival, links):
    acme, admin, ann = committed.company, Client(), Client()
    set_password(acme.account("ann"), OLD, by=acme.caller("root"))
    import_people(rival.id, [PersonRow("", "guest", acme.email("ann"))])
    admin.login(username=acme.email("ann"), password=OLD)
    change = {"old_password": OLD, "new_password1": OLD * 2, "new_password2": OLD * 2}
    assert "password is changed" in admin.post("/password", change, follow=True).text
    assert admin.post("/switch-tenant", {"tenant": "rival"}).status_code == 404

    call_command("people", "invite", "rival", "guest")
    choose(ann, links()[0][1])

    assert ann.post("/switch-tenant", {"tenant": "rival"}).status_code == 302
    assert admin.get("/profile").url.startswith("/sign-in")


def test_with_no_mail_everyone_is_told_what_to_do(acme, client):
    assert "Ask your admin" in client.get("/password/forgot").text
    with pytest.raises(CommandError, match="sends no mail"):
        call_command("people", "invite", "acme")
