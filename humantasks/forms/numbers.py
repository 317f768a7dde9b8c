"""Numbers and money as people type them. What could be read in two ways is refused."""

import re
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from django import forms
from django.utils.translation import gettext as _

MAX_DIGITS = 28
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "CNY": "¥元", "JPY": "¥円", "INR": "₹"}
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '])\d{3}(\1\d{3})*(\.\d*)?", re.ASCII)
_THOUSANDS_ELSEWHERE = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}", re.ASCII)


class Number(forms.Field):
    def __init__(self, currency: str = "", **options: Any) -> None:
        self.currency = currency
        super().__init__(**options)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"inputmode": "decimal", "autocomplete": "off"}

    def prepare_value(self, value: Any) -> Any:
        if type(value) not in (int, Decimal):
            return value
        text = f"{Decimal(value):f}"
        return f"{text}0" if self._is_ambiguous(text) else text

    def to_python(self, value: Any) -> int | Decimal | None:
        if not (text := normalize("NFKC", str(self.prepare_value(value) or "")).strip()):
            return None
        text = text.upper().removeprefix(self.currency).removesuffix(self.currency)
        text = text.strip(" " + _SYMBOLS.get(self.currency, ""))
        if self._is_ambiguous(text):
            message = _("This can be read in two ways. Write %(large)s or %(small)s.")
            raise forms.ValidationError(
                message % {"large": text.replace(".", ","), "small": f"{text}0"}
            )
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        if not _PLAIN.fullmatch(text):
            raise forms.ValidationError(_("Write a number such as 1,234.50, with a decimal point."))
        if sum(map(str.isdigit, text)) > MAX_DIGITS:
            raise forms.ValidationError(_("Use at most %(limit)d digits.") % {"limit": MAX_DIGITS})
        return Decimal(text) if "." in text else int(text)

    def _is_ambiguous(self, text: str) -> bool:
        return bool(self.currency and _THOUSANDS_ELSEWHERE.fullmatch(text))
