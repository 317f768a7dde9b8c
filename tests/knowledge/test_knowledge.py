from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from bpm.kernel.errors import Invalid
from bpm.knowledge import embedding, passages
from bpm.knowledge.models import Passage, Shard
from bpm.knowledge.readers.files import MAX_BYTES, read
from bpm.knowledge.services import add_document, create_base, remove_document, search
from bpm.tenants.scope import tenant_scope
from tests.knowledge.samples import PICTURE, TRAVEL, pdf, saying, word, zipped

PAGES = "/admin/knowledge/knowledgebase/"


@pytest.fixture
def policies(acme):
    base = create_base(acme.id, "policies")
    add_document(base, "Travel.md", TRAVEL.encode())
    return base


def sources(base, query):
    return [hit.source for hit in search(base, query).hits]


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("What is the cost of HOTELS?", "Hotels"),
        ("zurich", "Hotels"),
        ("1500", "Hotels"),
        ("booking", "Flights"),
        ("住宿每晚多少钱", "住宿标准"),
        ("６００", "住宿标准"),
        ("茶 酒", "餐费"),
    ],
)
def test_keywords_find_the_passage_with_no_model(policies, query, heading):
    assert sources(policies, query) == [f"Travel.md, Travel > {heading}"]


def test_a_rare_word_outweighs_a_common_one(policies):
    pages = ["receipt receipt", "receipt lunch", "taxi fare", "receipt dinner"]
    add_document(policies, "Costs.pdf", pdf(*map(saying, pages)))

    assert sources(policies, "taxi receipt")[:2] == ["Costs.pdf, page 3", "Costs.pdf, page 1"]
    assert sources(policies, "the ?") == []


def test_only_the_present_documents_of_this_base_are_found(policies, rival):
    add_document(create_base(rival.id, "policies"), "Theirs.txt", b"hotel train")
    add_document(policies, "Travel.md", b"Go by train.")
    assert (sources(policies, "hotel"), sources(policies, "train")) == ([], ["Travel.md"])

    remove_document(policies, "Travel.md")
    assert sources(policies, "train") == []


def test_word_is_read_as_it_shows():
    assert [(each.heading, each.text) for each in read("a.DOCX", word()).sections] == [
        ("Gifts", "The limit is 50"),
        ("Gifts > By grade", "Director | 200"),
    ]


def test_a_file_saved_on_windows_reads_the_same():
    saved = TRAVEL.replace("\n", "\r\n").encode("utf-8-sig")

    assert read("a.md", saved) == read("a.md", TRAVEL.encode())


def test_a_pdf_that_opens_without_a_password_is_read_and_its_scans_noted():
    reading = read("a.pdf", pdf(PICTURE, saying("Signed"), password=""))

    assert (reading.sections, reading.scanned_pages) == ([passages.Section("Signed", page=2)], [1])


@pytest.mark.parametrize("sentence", ["Rule {} applies. ", "第{}条适用。"])
def test_cutting_loses_no_sentence(sentence):
    sentences = [sentence.format(number) for number in range(500)]

    texts = [each.text for each in read("a.txt", "".join(sentences).encode()).sections]

    assert max(len(text.encode()) for text in texts) <= passages.MAX_BYTES
    assert all(any(each.strip() in text for text in texts) for each in sentences)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: pdf(PICTURE), "is a scan"),
        ("locked.pdf", lambda: pdf(saying("x"), password="secret"), "is encrypted"),
        ("cut.pdf", lambda: pdf(saying("x"))[:300], "is damaged"),
        ("bomb.pdf", lambda: pdf(" " * 5_000_000), "unpacks to far more"),
        ("bomb.docx", lambda: zipped(60_000_000), "unpacks to far more"),
        ("cut.docx", lambda: word()[:2000], "is damaged"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0", "is encrypted"),
        ("huge.txt", lambda: b"a" * (MAX_BYTES + 1), "larger than 20 MB"),
        ("gbk.txt", lambda: "差旅报销".encode("gbk"), "not UTF-8"),
        ("Travel.md", lambda: b" \n", "holds no text"),
        ("sheet.xlsx", word, "Only txt"),
    ],
)
def test_an_unreadable_file_is_refused_by_name(policies, name, make, cause):
    with pytest.raises(Invalid, match=f"{name}.*{cause}"):
        add_document(policies, name, make())

    assert sources(policies, "economy") == ["Travel.md, Travel > Flights"]


def meaning(text):
    return [float("Flights" in text or "plane" in text), float("Hotels" in text or "inn" in text)]


def embed_all():
    while embedding.embed_due():
        pass


@pytest.fixture
def embedded(policies, model, settings, monkeypatch):
    monkeypatch.setattr(embedding, "BLOCK_PASSAGES", 1)
    settings.OODER_EMBEDDING_MODEL, model.embed = "small", meaning
    embed_all()
    assert len(model.calls) == 4
    return policies


def test_meaning_is_blended_with_keywords(embedded):
    assert sources(embedded, "plane") == ["Travel.md, Travel > Flights"]
    assert sources(embedded, "inn zurich or economy class")[0] == "Travel.md, Travel > Hotels"


def test_the_vectors_of_another_model_are_not_compared(embedded, model, settings):
    settings.OODER_EMBEDDING_MODEL, model.embed = "large", lambda text: meaning(text)[::-1]
    assert sources(embedded, "plane") == []

    embed_all()
    assert sources(embedded, "plane") == ["Travel.md, Travel > Flights"]


def test_a_model_swapped_under_its_name_is_noticed(embedded, model):
    model.embed = lambda text: [0, *meaning(text)]
    assert sources(embedded, "plane") == []

    embed_all()
    assert sources(embedded, "plane") == ["Travel.md, Travel > Flights"]


def test_keywords_serve_while_the_model_fails(embedded, model):
    model.embed = lambda text: []
    add_document(embedded, "Air.txt", b"Flights are booked by the office.")
    embed_all()

    found = search(embedded, "office")
    assert (found.hits[0].document, "Only keywords" in found.warning) == ("Air.txt", True)
    model.embed = meaning
    with time_machine.travel(timezone.now() + timedelta(minutes=3)):
        embed_all()
    assert "Air.txt" in sources(embedded, "plane")


def test_an_admin_fills_searches_and_deletes_a_base(acme, client):
    client.force_login(acme.account("root"))
    page = client.post(f"{PAGES}add/", {"name": "rules"}).url
    files = [SimpleUploadedFile("Taxi.txt", b"<b>Taxi</b>"), SimpleUploadedFile("x.pdf", b"no")]

    shown = client.post(page, {"files": files}, follow=True)
    assert "“x.pdf” was not added. It is damaged" in shown.text
    assert "&lt;b&gt;Taxi" in client.get(page, {"q": "taxis"}).text
    assert "rules" in client.get(PAGES).text

    client.post(page, {"remove": shown.context["documents"][0].pk})
    assert not client.get(page, {"q": "taxis"}).context["found"].hits
    client.post(page, {"files": SimpleUploadedFile("Bus.txt", b"Bus")})
    assert "Bus.txt" in client.get(page.replace("documents", "delete")).text
    client.post(page.replace("documents", "delete"), {"post": "yes"})
    with tenant_scope(acme.id):
        assert (Passage.objects.count(), Shard.objects.count()) == (0, 0)


def test_only_this_tenants_admins_open_it(policies, acme, rival, client):
    for account, status in [(rival.account("root"), 404), (acme.account("ann"), 403)]:
        client.force_login(account)
        assert client.get(f"{PAGES}{policies.pk}/documents/", follow=True).status_code == status
