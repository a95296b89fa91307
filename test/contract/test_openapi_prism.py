"""connector-openapi on public descriptions, from the npm package @readme/oas-examples. Prism serves
each on loopback, and refuses a request that does not fit it."""

import sys
from pathlib import Path

import pytest
from prism import prism

sys.path.append(str(Path(__file__).parents[1] / "e2e"))
from harness import Dshc  # noqa: E402

EXAMPLES = Path(__file__).parent / "node_modules/@readme/oas-examples"
UUID = "efdbb9d1-02c2-4bc3-afb7-6788d8782b1e"
CARD = {
    "name": "A",
    "number": "1",
    "cvc": 123,
    "exp_month": 1,
    "exp_year": 2030,
    "address_country": "gb",
}
CALLS = {
    "3.0/yaml/petstore.yaml": {
        "getPetById": {"petId": 7},
        "findPetsByStatus": {"status": ["available", "sold"]},
        "placeOrder": {"body": {"petId": 7, "quantity": 1, "status": "placed"}},
        "loginUser": {"username": "a&b", "password": "c d"},
        "GET /user/{username}": {"username": "a/b?c"},
    },
    "3.1/json/train-travel.json": {
        "get-trips": {"origin": UUID, "destination": UUID, "date": "2030-02-01T09:00:00+01:00"},
        "create-booking": {"body": {"trip_id": UUID, "passenger_name": "A"}},
        "create-booking-payment": {"bookingId": UUID, "body": {"amount": 1.5, "source": CARD}},
        "delete-booking": {"bookingId": UUID},
    },
    "3.0/json/uspto.json": {
        "perform-search": {
            "dataset": "a",
            "version": "v1",
            "body": {"criteria": "a:b&c", "rows": 5},
        },
    },
}


@pytest.mark.parametrize("file", CALLS)
def test_prism_accepts_each_call(tmp_path, file):
    dshc = Dshc(tmp_path)
    dshc.env.update(TOKEN="made-up-token-1234")
    operations = {name: {"risk": "write", "name": f"op{i}"} for i, name in enumerate(CALLS[file])}
    with prism(EXAMPLES / file) as port:
        config = {
            "file": str(EXAMPLES / file),
            "base_url": f"http://127.0.0.1:{port}",
            "token_ref": "TOKEN",
            "operations": operations,
        }
        dshc.patch({"insert": [{"id": "api", "name": "connector-openapi", "config": config}]})
        for i, arguments in enumerate(CALLS[file].values()):
            assert dshc.call(f"op{i}", arguments, "--yes", code=0)["value"]["status"] < 300
        if "train" in file:
            # A format is the server's to check, so this shows that Prism does judge.
            wrong = {**CALLS[file]["get-trips"], "origin": "no uuid"}
            assert dshc.call("op0", wrong, "--yes")["error"]["code"] == "bad_response"
