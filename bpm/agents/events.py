"""The events that agents write. They are both the audit trail and the checkpoints."""

STORED = (
    *("step", "progress", "error", "tool_call", "human_confirm", "flow_artifact"),
    *("skill_match", "skill_orchestrate", "skill_execution_plan"),
    *("harness_log", "harness_end", "scene_harness"),
)
PLAIN_FIELDS = frozenset(
    {
        *("activityId", "visit", "conversation", "lender", "phase", "step", "call", "toolKind"),
        *("durationMs", "cause", "round", "passed", "done", "total", "by", "scene"),
    }
)
"""Those that neither a model nor a tool writes, and so cannot quote a variable."""
