"""Finds the line of a file that a fault is about."""

from collections.abc import Iterable
from contextlib import suppress

import yaml


class Lines:
    """For a file that `read_document` accepted, so its size and depth are within the limits."""

    def __init__(self, data: bytes) -> None:
        self.root: yaml.Node | None = None
        # Nearly all JSON is YAML too. The rest goes without line numbers.
        with suppress(yaml.YAMLError):
            self.root = yaml.compose(data, Loader=yaml.CSafeLoader)
        self.indexed: dict[yaml.Node, dict[str, tuple[yaml.Node, yaml.Node]]] = {}

    def of(self, trail: Iterable[str]) -> int | None:
        """The line of the last field or entry along this trail that the file has."""
        node, line = self.root, None
        for step in trail:
            if node is None or step not in self._children(node):
                break
            label, node = self._children(node)[step]
            line = label.start_mark.line + 1
        return line

    def _children(self, node: yaml.Node) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        if node not in self.indexed:
            if isinstance(node, yaml.MappingNode):
                children = {key.value: (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {str(index): (entry, entry) for index, entry in enumerate(node.value)}
            else:
                children = {}
            self.indexed[node] = children
        return self.indexed[node]
