import pytest
from django.test import Client

from bpm.definitions.drafts import Draft
from bpm.definitions.models import Process
from bpm.definitions.publishing import import_draft
from bpm.tenants.scope import tenant_scope
from humantasks.designer import edits
from humantasks.designer.panels import Selection


class Admin:
    """Someone with the designer open. `page` is what they last saw."""

    def __init__(self, company, process):
        self.company, self.pk, self.client = company, process.pk, Client()
        self.url = f"/admin/designer/{process.pk}/"
        self.client.force_login(company.account("root"))
        self.open()

    def open(self, *selection):
        self.page = self.client.get(self.url + Selection(*selection).url)
        assert self.page.status_code == 200
        return self

    def press(self, action, **data):
        seen = self.page.context
        data = {"action": action, "opened": seen["opened"], **data}
        self.page = self.client.post(self.url + seen["selected"].url, data, follow=True)
        return self

    def save(self, changes=()):
        """Send the panel back as a browser would."""
        data = {}
        for field in self.page.context["form"]:
            value, widget = field.value(), field.field.widget
            if hasattr(widget, "decompress"):
                data |= {f"{field.name}_{i}": v for i, v in enumerate(widget.decompress(value))}
            elif field.name.endswith("-rules"):
                for index, column in enumerate(("field", "operator", "value")):
                    data[f"{field.name}-{column}"] = [row[index] for row in value]
            else:
                data[field.name] = value
        data = {k: v for k, v in (data | dict(changes)).items() if v is not None and v is not False}
        return self.press("save", **data)

    def add_field(self, label, kind, table="", **data):
        return self.open("form", "", table).press("add-field", label=label, kind=kind, **data)

    @property
    def document(self):
        with tenant_scope(self.company.id):
            return Draft.of_process(Process.objects.get(pk=self.pk)).document()

    @property
    def problems(self):
        return [f"{each.subject}: {each.text}" for each in self.page.context["check"].problems]


@pytest.fixture
def design(acme):
    def design(document=None):
        blank = {"processDefId": "buy-it", "name": "Buy it", **edits.empty_graph("start", "end")}
        with tenant_scope(acme.id):
            process = import_draft(acme.caller("root"), document or blank)
        return Admin(acme, process)

    return design
