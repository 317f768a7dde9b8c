from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from bpm import skills
from bpm.executors.base import work_faults
from bpm.kernel.reading import as_document, read_document
from bpm.kernel.validation import Known, validate
from bpm.kernel.values import MAX_BYTES, dumps
from ooder.management.base import OoderCommand
from ooder.management.files import read_file


class Command(OoderCommand):
    help = "Checks a process definition, in JSON or YAML, and lists every fault."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--json", action="store_true", help="print a valid definition as it was understood"
        )

    def handle(self, *args: Any, file: Path, json: bool, **options: Any) -> str:
        data = read_file(file, MAX_BYTES)
        known = Known(skills=skills.registered(), work_faults=work_faults)
        definition = validate(read_document(data), known, self.stderr.write)
        if json:
            return dumps(as_document(definition)).decode()
        return f"{definition.process_def_id} is valid. Publishing also checks people and calls."
