"""Decides whether a document may be published, and reports all of its faults at once."""

from bpm.kernel.document import Definition
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.validation.activities import check_activity
from bpm.kernel.validation.header import check_header
from bpm.kernel.validation.review import Known, Review
from bpm.kernel.validation.routes import check_routes
from bpm.kernel.validation.shape import read_shape
from bpm.kernel.validation.structure import check_structure

__all__ = ["Known", "validate"]


def validate(document: object, known: Known | None = None) -> Definition:
    review = Review(known or Known())
    try:
        definition = read_shape(document, review)
    except Invalid as refusal:
        raise Invalid.because([Fault("", str(refusal))]) from None
    check_header(definition, review)
    for graph in review.graphs:
        for node in graph.nodes.values():
            check_activity(node, definition, review)
        check_routes(graph, review)
        check_structure(graph, review)
    if review.faults:
        raise Invalid.because(review.faults)
    return definition
