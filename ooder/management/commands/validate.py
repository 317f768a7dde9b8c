from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.reading import as_document
from bpm.kernel.values import dumps
from ooder.management.base import OoderCommand
from ooder.management.definition_files import DefinitionFile


class Command(OoderCommand):
    help = "Check process definitions, and list every fault with its line."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="a definition, in JSON or YAML"
        )
        parser.add_argument(
            "--json", action="store_true", help="print each valid definition as it was understood"
        )

    def handle(self, *args: Any, files: list[Path], json: bool, **options: Any) -> None:
        faults: list[Fault] = []
        for file in files:
            try:
                definition = DefinitionFile.read(file).checked(self.stderr.write)
            except Invalid as refusal:
                faults += refusal.faults or [Fault("", str(refusal))]
                continue
            if json:
                self.stdout.write(dumps(as_document(definition)).decode())
            else:
                self.stdout.write(f"{file}: {definition.process_def_id} is valid.")
        if faults:
            raise Invalid.because(faults)
        if not json:
            self.stdout.write("Publishing also checks people and called processes.")
