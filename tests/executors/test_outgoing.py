import ssl

import httpx2
import pytest
import trustme

from bpm.executors import outgoing
from bpm.executors.outgoing import may_reach
from bpm.kernel.errors import WorkFailed

PRIVATE = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192
    168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1
    ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_is_refused_in_any_spelling(address):
    assert not may_reach("erp.example", address, [])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"])
def test_a_public_address_needs_no_permission(address):
    assert may_reach("erp.example", address, [])


@pytest.mark.parametrize(
    ("entry", "allowed"),
    [
        ("10.1.2.3", True),
        ("10.1.0.0/16", True),
        ("ERP.example", True),
        ("10.2.0.0/16", False),
        ("fd00::/8", False),
        ("example", False),
    ],
)
def test_the_operator_allows_hosts_and_networks(entry, allowed):
    assert may_reach("erp.example", "10.1.2.3", [entry]) is allowed


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_nothing_private_is_called_by_default(call, supplier, settings, host):
    settings.OODER_ALLOW_HOSTS = []

    with pytest.raises(WorkFailed, match="OODER_ALLOW_HOSTS does not allow it"):
        call(f"http://{host}:{supplier.server_port}/")
    assert supplier.seen == []


def test_a_redirect_is_checked_too(call, supplier, settings):
    settings.OODER_ALLOW_HOSTS = ["localhost"]
    supplier.answer("/", status=302, headers={"Location": f"{supplier.url}/inside"})

    with pytest.raises(WorkFailed, match=r"127\.0\.0\.1 is a private address"):
        call(f"http://localhost:{supplier.server_port}/")

    [seen] = supplier.seen
    assert seen.headers["Host"] == f"localhost:{supplier.server_port}"


def test_no_proxy_is_taken_from_the_environment(supplier, monkeypatch):
    monkeypatch.setenv("http_proxy", supplier.url)
    monkeypatch.setenv("no_proxy", "")

    with outgoing.client() as client:
        client.get(f"{supplier.url}/orders")

    # A proxy would have been sent the whole URL.
    assert supplier.seen[0].path == "/orders"


def test_a_certificate_is_checked_against_the_name_in_the_url(supplier, settings, monkeypatch):
    settings.OODER_ALLOW_HOSTS = ["localhost", "127.0.0.1"]
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    supplier.socket = context.wrap_socket(supplier.socket, server_side=True)
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        with outgoing.client() as client:
            assert client.get(f"https://localhost:{supplier.server_port}/").status_code == 200
            with pytest.raises(httpx2.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
                client.get(f"https://127.0.0.1:{supplier.server_port}/")
