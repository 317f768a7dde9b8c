import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from bpm.definitions import exchange, publishing
from bpm.definitions.models import Process
from bpm.runtime.jobs.running import run_due_jobs
from bpm.tenants.scope import tenant_scope
from humantasks.attachments.services import upload
from ooder.api import Actor
from scenegroups.studio.catalogue import FLOWS, install
from tests.conftest import Company


class Studio:
    def __init__(self, company):
        self.company = company

    def run(self, flow, message="", by="root", **variables):
        self.by = by
        self.id = Actor("acme", by).start(flow, {"message": message, **variables}).id
        run_due_jobs()
        return self.seen.result

    @property
    def seen(self):
        return Actor("acme", self.by).instance(self.id)

    @property
    def shown(self):
        """What the person reads above their open task."""
        assert self.seen.open_tasks
        return self.seen.variables["reply"]

    def answer(self, **variables):
        [task] = self.seen.open_tasks
        Actor("acme", self.by).operate(task.id, "SEND", variables=variables)
        run_due_jobs()
        return self.seen.result

    def file(self, name, content):
        return str(upload(self.company.caller("root"), SimpleUploadedFile(name, content)).pk)

    def draw(self, document, name="trip"):
        caller = self.company.caller("root")
        publishing.import_draft(caller, document | {"processDefId": name}, overwrite=True)
        return name

    def draft(self, name):
        with tenant_scope(self.company.id):
            process = Process.objects.get(process_def_id=name)
            assert not process.versions.exists()
            return exchange.document_of(process, exchange.DRAFT)

    def steps(self, name):
        return [activity["activityId"] for activity in self.draft(name)["activities"]]

    def drafts(self):
        with tenant_scope(self.company.id):
            own = Process.objects.filter(versions=None).exclude(process_def_id__in=FLOWS)
            return list(own.values_list("process_def_id", flat=True))


@pytest.fixture(scope="module")
def installed(django_db_setup, django_db_blocker):
    """Once for the module, in a transaction round those of its tests."""
    with django_db_blocker.unblock(), transaction.atomic():
        company = Company("acme")
        install(company.id)
        yield company
        transaction.set_rollback(True)


@pytest.fixture
def studio(installed, db):
    return Studio(installed)
