"""The base of an installation's own executors: see docs/extending.md."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from copy import deepcopy

from bpm.executors.base import Attempt, Executor, inputs_of
from bpm.kernel.document import Activity
from bpm.kernel.errors import Invalid, WorkFailed
from bpm.kernel.values import Json, Variables, clean
from bpm.kernel.work import Result


class CustomExecutor(Executor):
    """Does the SERVICE tasks whose `config.executor` is its `name`. Threads share one instance."""

    def check(self, settings: Variables) -> Iterable[str]:
        """What is wrong with a task's settings. Each message stands in the way of publishing."""
        return ()

    @abstractmethod
    def perform(self, inputs: Variables, settings: Variables, attempt: Attempt) -> object:
        """Do the work, and return the step's output. Any exception fails the attempt."""

    def handles(self, activity: Activity) -> bool:
        return activity.config.executor == self.name

    def faults(self, activity: Activity, tenant_id: int | None) -> Iterable[tuple[str, str]]:
        return [("settings", message) for message in self.check(activity.config.settings)]

    def prepare(self, activity: Activity, names: Mapping[str, Json]) -> Json:
        return {"inputs": inputs_of(activity, names), "settings": activity.config.settings}

    def run(self, request: Json, attempt: Attempt) -> Result:
        # A copy, or inline work could change the variables or the cached definition.
        returned = self.perform(**deepcopy(request), attempt=attempt)
        try:
            return Result(clean(returned, "its result"))
        except Invalid as refusal:
            raise WorkFailed(f"The executor {self.name!r} ran, but {refusal}") from None
