"""What a script may use, in either language, and how a stopped one is reported."""

from bpm.kernel.errors import WorkFailed
from bpm.kernel.values import MAX_BYTES

DEFAULT_SECONDS = 10.0
MAX_SECONDS = 60.0
MAX_MEMORY_MIB = 64
MAX_SOURCE_LENGTH = 50_000
MAX_CAUSE_LENGTH = 900

OUT_OF_MEMORY = f"it needed more than {MAX_MEMORY_MIB} MiB of memory"
TOO_MUCH_OUTPUT = f"its result is larger than {MAX_BYTES} bytes"
CRASHED = "its sandbox stopped unexpectedly"


def out_of_time(seconds: float) -> str:
    return f"it ran past its time limit of {seconds:g} s"


class ScriptFailed(WorkFailed):
    def __init__(self, cause: str, line: int | None = None) -> None:
        where = f" at line {line}" if line else ""
        super().__init__(f"The script failed{where}: {cause.rstrip('.')}.")
        self.cause, self.line = cause.rstrip("."), line
