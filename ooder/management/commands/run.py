import os
import signal
from argparse import ArgumentParser
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import msgspec
from django.core.management import CommandError

from bpm import skills
from bpm.definitions.models import Process, Version
from bpm.executors.base import work_faults
from bpm.kernel import guards, tokens
from bpm.kernel.document import Definition
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.reading import as_document, read_document
from bpm.kernel.run import Run
from bpm.kernel.state import Stage
from bpm.kernel.validation import Known, validate
from bpm.kernel.values import MAX_BYTES, Variables, dumps
from bpm.kernel.vocabulary import ENDED, InstanceStatus, Reason
from bpm.runtime import starting, writer
from bpm.runtime.head import Head
from bpm.runtime.jobs import sweeper
from bpm.tenants.directory import Caller, current_directory
from bpm.tenants.importing import PersonRow, import_people
from bpm.tenants.scope import tenant_scope
from bpm.tenants.services import create_tenant
from humantasks.api.representation import activities_of, instance_json
from humantasks.seen import SeenInstance
from ooder.management.base import OoderCommand
from ooder.management.files import read_file

RUNNER = PersonRow("", "runner", "runner@run.example", "Runner")


class Command(OoderCommand):
    help = "Run a definition unattended in a throw-away store, and print the instance as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a definition, in JSON or YAML")
        parser.add_argument("--input", default="{}", metavar="JSON", help="the start variables")

    def handle(self, *, file: Path, **options: Any) -> None:
        known = Known(skills=skills.registered(), processes=(), work_faults=work_faults)
        definition = validate(read_document(read_file(file, MAX_BYTES)), known, self.stderr.write)
        variables = _read_input(options["input"])
        caller = _install(definition)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            head = self._run(caller, definition.process_def_id, variables)
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=128 + signal.SIGINT) from None
        seen = SeenInstance(caller, head)
        shown = instance_json(seen) | {"error": head.state.error, "activities": activities_of(seen)}
        self.stdout.write(msgspec.json.format(dumps(shown)).decode())
        if head.status != InstanceStatus.COMPLETED:
            raise CommandError(head.state.error or f"The run ended as {head.status}.")

    def _run(self, caller: Caller, process_def_id: str, variables: Variables) -> Head:
        commits: SimpleQueue[writer.Commit] = SimpleQueue()
        writer.after_commit.append(commits.put)
        instance_id = starting.start(caller, process_def_id, variables, unattended=True).id
        sweeper.start_sweeping()
        while True:
            self._show_progress(commits.get().run)
            if not commits.empty():
                continue
            head, _ = writer.read(caller.tenant_id, instance_id)
            if head.status in ENDED:
                return head
            if head.status == InstanceStatus.PAUSED and not head.state.clock:
                writer.execute(caller.tenant_id, instance_id, _stop_waiting)

    def _show_progress(self, run: Run) -> None:
        for name, data in run.events if self.stderr.isatty() else ():
            if name == "flow_step":
                news = f"will try again: {data['error']}" if "error" in data else data["status"]
                self.stderr.write(f"{data['activityId']}: {news}", style_func=str)


def _read_input(text: str) -> Variables:
    try:
        return read_document(os.fsencode(text))
    except Invalid as refusal:
        raise Invalid.because([Fault("--input", str(refusal))]) from None


def _install(definition: Definition) -> Caller:
    """Publishing would insist on the people and roles that the definition names."""
    tenant = create_tenant("run")
    import_people(tenant.pk, [RUNNER])
    with tenant_scope(tenant.pk):
        process = Process.objects.create(process_def_id=definition.process_def_id)
        document = dumps(as_document(definition)).decode()
        Version.objects.create(process=process, number=1, document=document)
    return Caller.of(current_directory(tenant.pk), RUNNER.username)


def _stop_waiting(run: Run) -> None:
    """All that is live waits for an event, and nobody can send one to this store."""
    visit = next(v for v in run.live.values() if v.listening and not tokens.is_passive(run, v))
    message = "It waits for a message or signal, and none can reach an unattended run."
    guards.escalate(run, visit, Reason.NO_ASSIGNEE, message, Stage.START)
