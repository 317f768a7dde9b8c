from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from bpm.diagrams import draw_file
from bpm.kernel.errors import Invalid
from bpm.kernel.validation.shape import check_limits
from ooder.management.base import OoderCommand
from ooder.management.definition_files import DefinitionFile


class Command(OoderCommand):
    help = "Draw a process definition as SVG, even one that has faults."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a definition, in JSON or YAML")
        parser.add_argument(
            "-o", "--output", type=Path, metavar="SVG", help="write here, not to standard output"
        )

    def handle(self, *args: Any, file: Path, output: Path | None, **options: Any) -> None:
        document = DefinitionFile.read(file).document
        if not document.get("activities"):
            raise Invalid("%(path)s has no `activities` to draw.", path=file)
        check_limits(document)
        picture = draw_file(document)
        if output is None:
            self.stdout.write(picture)
            return
        if output.resolve() == file.resolve():
            raise Invalid("%(path)s is the definition itself. Name another file.", path=output)
        try:
            output.write_text(picture + "\n", encoding="utf-8")
        except OSError as error:
            raise Invalid(
                "Cannot write %(path)s: %(why)s.", path=output, why=error.strerror
            ) from None
