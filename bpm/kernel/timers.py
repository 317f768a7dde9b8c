"""When a visit's timers are due."""

from datetime import datetime

from bpm.kernel.durations import parse_duration
from bpm.kernel.graph import Node
from bpm.kernel.run import Run
from bpm.kernel.state import Visit


def after(run: Run, node: Node, duration: str) -> datetime:
    return run.now + parse_duration(duration)


def due_at(run: Run, visit: Visit, node: Node) -> datetime:
    """When a timer event fires. Raises ExpressionError."""
    return after(run, node, node.config.after or "")
