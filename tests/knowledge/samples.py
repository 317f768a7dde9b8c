import io
import zipfile

import docx
from docx.oxml import OxmlElement
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

PICTURE = "BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
TRAVEL = """# Travel
## Hotels
A hotel may cost up to 1,500 a night in Zürich.

```
# not a heading
```
## Flights
Book economy class.
## 住宿标准
一线城市每晚不超过600元，须提供发票。
## 餐费
每天补贴100元，不含酒。
"""


def saying(text):
    return f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"


def pdf(*pages, password=None):
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    for drawing in pages:
        page, stream = writer.add_blank_page(200, 200), DecodedStreamObject()
        page[NameObject("/Resources")] = _dictionary({"/Font": {"/F1": font}})
        stream.set_data(drawing.encode())
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def word():
    document = docx.Document()
    document.add_heading("Gifts", 1)
    paragraph = document.add_paragraph("The limit is ")
    for tag, text in (("w:del", "100"), ("w:ins", "50")):
        paragraph._p.append(change := OxmlElement(tag))
        change.append(paragraph.add_run(text)._r)
    document.add_heading("By grade", 2)
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Director", "200"
    document.save(file := io.BytesIO())
    return file.getvalue()


def zipped(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(size))
    return file.getvalue()


def _dictionary(value):
    if isinstance(value, str):
        return NameObject(value)
    return DictionaryObject({NameObject(key): _dictionary(entry) for key, entry in value.items()})
