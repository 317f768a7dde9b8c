import httpx2
import pytest

from bpm.kernel.errors import Conflict, Forbidden
from bpm.tenants.importing import PersonRow, import_people
from bpm.tenants.services import create_tenant
from ooder.demo import company
from ooder.demo.ordering import ordering_service


def test_a_real_tenant_called_demo_is_left_alone(db):
    create_tenant("demo")
    with pytest.raises(Conflict, match="leaves it alone"):
        company.find()


def test_the_password_of_someone_in_a_real_tenant_is_never_reset(acme, settings, tmp_path):
    settings.OODER_HOME = tmp_path
    seeded = company.seed(ordering_port=1)
    assert company.find() == seeded
    import_people(acme.id, [PersonRow("row 1", "ann2", "ann@larkfield.example")])
    with pytest.raises(Forbidden):
        company.new_sign_ins(seeded.tenant_id)


def test_a_repeated_order_gets_the_same_number():
    with ordering_service(0) as port, httpx2.Client(trust_env=False) as http:
        url = f"http://127.0.0.1:{port}/orders"
        orders = [http.post(url, headers={"Idempotency-Key": key}).json() for key in "aab"]
        assert http.post(url).status_code == 400
    assert orders[0] == orders[1] != orders[2]
