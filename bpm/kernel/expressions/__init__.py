"""Conditions, assignments and `{{ templates }}`. Every failure is an ExpressionError."""

from bpm.kernel.expressions.evaluation import evaluate, holds
from bpm.kernel.expressions.parsing import References, references
from bpm.kernel.expressions.templates import render, render_json, template_expressions

__all__ = [
    "References",
    "evaluate",
    "holds",
    "references",
    "render",
    "render_json",
    "template_expressions",
]
