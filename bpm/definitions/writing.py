"""Values as YAML for people to edit, which `read_document` reads back unchanged."""

import re
from decimal import Decimal

import yaml

from bpm.kernel.values import Json

_FLOAT = "tag:yaml.org,2002:float"
_TEXT = "tag:yaml.org,2002:str"
# YAML 1.1 and 1.2 disagree on what is a number, so text that starts like one is always quoted.
_LIKE_A_NUMBER = re.compile(r"[-+.\d]")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    if not text.replace("\n", "").isprintable() or _LIKE_A_NUMBER.match(text):
        return dumper.represent_scalar(_TEXT, text, style='"')
    return dumper.represent_scalar(_TEXT, text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(
    Decimal, lambda dumper, number: dumper.represent_scalar(_FLOAT, str(number))
)
_Dumper.add_implicit_resolver(_FLOAT, re.compile(r"-?[\d.]+E[-+]\d+$"), list("-0123456789"))


def write_yaml(value: Json) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
