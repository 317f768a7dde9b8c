"""What one agent is asked to do, and within which limits."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bpm.kernel.document import LlmSettings, ToolSpec
from bpm.kernel.errors import WorkFailed
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import LlmMode, Reason

DEFAULT_STEPS = {LlmMode.SINGLE: 8, LlmMode.HARNESS: 8, LlmMode.PROGRESSIVE: 20}


class Stopped(WorkFailed):
    """Trying again would not help: a person has to look."""

    def __init__(self, message: str, reason: Reason = Reason.RETRY_EXHAUSTED) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Charter:
    brief: Variables
    """`system`, `prompt`, `inputs` and `allowance`: all that it learns of the process."""
    settings: LlmSettings
    tools: list[ToolSpec]
    judge: Callable[[Variables], list[str]]
    """What is wrong with an answer, given its `result` and `outputText`."""
    schema: Variables | None = None
    has_checks: bool = False
    mode: LlmMode = LlmMode.SINGLE
    max_rounds: int = 1
    routes: dict[str, str] = field(default_factory=dict)
    """The activities that it chooses among, and their names."""
    scene: str | None = None
    """The subprocess or call that it works in."""
    retries: int = 0

    @property
    def max_steps(self) -> int:
        only_answers = self.mode is LlmMode.SINGLE and not (self.tools or self.routes)
        return self.settings.max_steps or (1 if only_answers else DEFAULT_STEPS[self.mode])

    @property
    def ends_with_route(self) -> bool:
        """Whether choosing the way is all the answer that it owes."""
        return self.mode is LlmMode.SINGLE and self.schema is None and not self.has_checks
