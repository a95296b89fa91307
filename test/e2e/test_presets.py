"""`model add`, the presets' figures, and a first start."""

import json
import os
import pty
from datetime import datetime, timezone

import jsonschema
import pytest
from harness import SOURCE
from model_server import KEY, ModelServer, Reply
from protocol_servers import SERVERS, Messages

PRESETS = {path.stem: json.loads(path.read_text()) for path in SOURCE.glob("presets/*.json")}
HOSTED = [name for name, preset in PRESETS.items() if "discover" not in preset]
NOWHERE = "http://model.invalid/v1"


def rows(dshc):
    return {row["id"]: row for row in dshc.json("plugin", "list")["rows"]}


def window(dshc):
    return dshc.events("request/context")[-1]["data"]["contextWindow"]


@pytest.fixture
def server():
    with ModelServer() as running:
        running.needs_reasoning = False
        running.respond = lambda request: "ok"
        yield running


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_valid_config_and_names_its_sources(name):
    preset, catalog = PRESETS[name], json.loads((SOURCE / "catalog/plugins.json").read_text())
    schemas = {plugin["id"]: plugin["config"] for plugin in catalog["plugins"]}
    plugins = [preset["plugin"], *preset.get("plugin_by_url", {}).values()]
    config = {"base_url": NOWHERE, "model": "m", **preset["row"], **preset["config"]}
    jsonschema.validate(config, schemas[preset["plugin"]])
    assert set(config) <= {key for plugin in plugins for key in schemas[plugin]["properties"]}
    assert preset["sources"] and datetime.fromisoformat(preset["as_of"])


@pytest.mark.parametrize("name", HOSTED)
def test_a_hosted_provider_works_and_has_a_cost_after_one_command(dshc, name):
    preset = PRESETS[name]
    protocol = preset["plugin"].removeprefix("llm-")
    del dshc.env["DEEPSEEK_BASE_URL"]
    with (ModelServer if protocol == "chat" else SERVERS[protocol])() as server:
        server.needs_reasoning = False
        server.play("ok", "OK")
        dshc.env[preset["row"]["key_ref"]] = KEY
        model = preset["row"].get("model")
        dshc("model", "add", name, "--base-url", server.url, *([] if model else ["--model", "d"]))
        assert dshc("run", *(["--budget", "5usd"] if model else []), "hi").stdout == "ok\n"
        assert KEY in json.dumps(server.headers[0])
        assert not model or dshc.command("usage")["cost"] > 0
        assert "answers" in dshc("doctor", code=None).stdout


def test_a_key_in_the_environment_is_offered_and_not_used(dshc):
    dshc.env["ANTHROPIC_API_KEY"] = KEY
    for shown in dshc("run", "hi", code=2).stderr, dshc("doctor", code=1).stdout:
        assert "dshc model add anthropic" in shown and "dshc auth set" in shown
    assert dshc.json("model", "list")["current"]["stand_in"]


def test_the_key_is_asked_for_in_a_terminal(dshc):
    ours, theirs = pty.openpty()
    child = dshc.start(
        "model", "add", "anthropic", "--base-url", NOWHERE, "--allow-http", stdin=theirs
    )
    assert child.stderr.read(len("Paste ANTHROPIC")) == "Paste ANTHROPIC"
    os.write(ours, f"{KEY}\n".encode())
    dshc.finish(child)
    assert dshc.json("model", "list")["current"]["provider"] == "anthropic"
    assert KEY not in (dshc.home / "patch.yml").read_text()


def test_a_default_that_works_stays_and_a_missing_key_is_named(dshc, model):
    said = dshc("model", "add", "OpenAI", "--base-url", NOWHERE).stdout
    assert "dshc auth set OPENAI_API_KEY" in said and "dshc model default openai" in said
    assert dshc.json("model", "list")["current"]["provider"] == "deepseek"


def test_a_window_is_given_as_people_say_it(dshc):
    add = "model", "add", "openai", "--base-url", NOWHERE, "--context-window"
    for typed, window in ("32768", 32768), ("32k", 32_000), ("128 K", 128_000), ("1.5M", 1_500_000):
        dshc(*add, typed)
        assert rows(dshc)["openai"]["config"]["context_window"] == window
    for typed in "0", "k", "32kb", "nan", "1e30", "":
        assert "as in 32768" in dshc(*add, typed, code=2).stderr


def test_adding_twice_changes_only_what_is_given(dshc):
    dshc("model", "add", "openai", "--base-url", NOWHERE)
    layer = (dshc.home / "patch.yml").read_text()
    assert "Kept" in dshc("model", "add", "openai").stdout
    assert (dshc.home / "patch.yml").read_text() == layer
    dshc("model", "add", "openai", "--model", "a: #b")
    assert rows(dshc)["openai"]["config"].items() >= {"model": "a: #b", "base_url": NOWHERE}.items()


@pytest.mark.parametrize(
    "layer",
    [
        "[]",
        "---\n  - id: llm\n    set: {retries: 2}\n...\n# mine\n",
        "# mine\n[] # empty\n",
        "\ufeff# mine\r\n  - id: llm\r\n    set: {retries: 2}",
        '---\n[{"id": "llm", "set": {"retries": 2}}]\n',
    ],
)
def test_a_row_is_added_to_a_layer_however_that_is_written(dshc, layer):
    dshc.write("~/patch.yml", layer)
    dshc("model", "add", "openai", "--base-url", NOWHERE)
    assert rows(dshc)["openai"]["state"] == "running"
    assert rows(dshc)["llm"]["config"].get("retries", 5) == (2 if "retries" in layer else 5)
    assert ("# mine" in (dshc.home / "patch.yml").read_text()) == ("# mine" in layer)


@pytest.mark.parametrize(
    "words, said",
    [
        (["antropic"], "did you mean 'anthropic'"),
        (["../profiles/base"], "no preset"),
        (["azure"], "--base-url"),
        (["azure", "--base-url", NOWHERE], "--model"),
        (["openai", "--base-url", "model.invalid/v1"], "--base-url"),
        (["ollama", "--base-url", NOWHERE], "Start the server"),
    ],
)
def test_a_slip_is_named_and_writes_nothing(dshc, words, said):
    done = dshc("model", "add", *words, code=None)
    assert done.returncode and said in done.stderr
    assert not (dshc.home / "patch.yml").exists()


def test_an_azure_deployment_url_means_chat_completions(dshc, server):
    path = "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    dshc("model", "add", "azure", "--base-url", server.url + path)
    dshc("run", "hi", env={"AZURE_OPENAI_API_KEY": KEY})
    assert server.targets == [path] and server.headers[0]["api-key"] == KEY
    assert rows(dshc)["azure"]["config"]["model"] == "d"


@pytest.mark.parametrize(
    "name, given, kept",
    [
        ("anthropic", "https://api.anthropic.com/", "https://api.anthropic.com/v1"),
        ("groq", "https://api.groq.com", "https://api.groq.com/openai/v1"),
        ("groq", "https://gateway.invalid", "https://gateway.invalid"),
    ],
)
def test_a_providers_bare_host_gets_its_path(dshc, server, name, given, kept):
    # These presets ask no server. The proxy keeps it on loopback if that should change.
    dshc.env.update(https_proxy=server.url, no_proxy="")
    dshc("model", "add", name, "--base-url", given)
    assert rows(dshc)[name]["config"]["base_url"] == kept


def test_changing_the_default_row_says_that_it_is_the_default(dshc):
    dshc.env["OPENAI_API_KEY"] = KEY
    dshc("model", "add", "openai", "--base-url", NOWHERE)
    changed = dshc.json("model", "add", "openai", "--model", "other")
    assert changed["default"] and "model default openai" not in changed["message"]


def listing(*models):
    return {"/v1/models": {"data": list(models)}}


@pytest.mark.parametrize(
    "name, pages",
    [
        ("vllm", listing({"id": "m", "max_model_len": 20000})),
        (
            "llama-cpp",
            {
                **listing({"id": "m", "meta": {"n_ctx_train": 131072}}),
                "/props": {"default_generation_settings": {"n_ctx": 20000}},
            },
        ),
        (
            "lm-studio",
            {
                **listing({"id": "text-embedding"}, {"id": "idle"}, {"id": "m"}),
                "/api/v0/models": {
                    "data": [
                        {"id": "idle", "max_context_length": 131072},
                        {"id": "m", "max_context_length": 131072, "loaded_context_length": 20000},
                    ]
                },
            },
        ),
        (
            "ollama",
            {
                **listing({"id": "idle"}, {"id": "m"}),
                "/api/ps": {"models": [{"name": "m", "context_length": 20000}]},
            },
        ),
        ("ollama", {**listing({"id": "m"}), "/api/show": {"parameters": "num_ctx   20000"}}),
    ],
)
def test_a_local_server_is_asked_for_its_model_and_its_real_window(dshc, server, name, pages):
    server.pages = pages
    dshc("model", "add", name, "--base-url", server.url)
    dshc("run", "--budget", "1usd", "hi")
    assert (server.requests[0]["model"], window(dshc)) == ("m", 20000)
    assert dshc.command("usage")["cost"] == 0
    dshc.patch({"id": name, "set": {"context_window": 30000}})
    dshc("run", "hi")
    assert window(dshc) == 30000


def test_a_window_that_the_server_does_not_tell_is_taken_as_small(dshc, server):
    server.pages = {
        **listing({"id": "coder:latest"}),
        "/api/show": {"model_info": {"qwen3.context_length": 262144}},
    }
    add = ["model", "add", "ollama", "--base-url", server.url, "--model"]
    assert "did you mean 'coder:latest'" in dshc(*add, "coder:latst", code=2).stderr
    assert "is not known" in dshc(*add, "coder").stdout
    dshc("run", "hi")
    assert window(dshc) == 4096


def test_openrouter_is_asked_for_its_price(dshc, server):
    pricing = {"prompt": "0.000003", "completion": "0.000015"}
    server.pages = listing({"id": "a/b", "context_length": 200000, "pricing": pricing})
    dshc("model", "add", "openrouter", "--base-url", server.url + "/v1", "--model", "a/b")
    dshc("run", "hi", env={"OPENROUTER_API_KEY": KEY})
    assert dshc.command("usage")["cost"] == pytest.approx((10 * 3 + 5 * 15) / 1e6)


def test_the_users_own_figures_win(dshc):
    with Messages() as server:
        dshc("model", "add", "anthropic", "--base-url", server.url)
        dshc.patch({"id": "anthropic", "set": {"context_window": 50000}})
        dshc.write("~/budget.json", {"prices": {"claude-sonnet-5-5": {"input": 1e6, "output": 0}}})
        server.play("ok")
        dshc("run", "hi", env={"ANTHROPIC_API_KEY": KEY})
    assert (window(dshc), dshc.command("usage")["cost"]) == (50000, 10)


def test_a_long_request_has_its_own_rates(dshc, server):
    price = {"input": 1, "output": 0, "long": {"above": 1000, "input": 2, "output": 0}}
    dshc("model", "add", "vllm", "--base-url", server.url, "--model", "m")
    dshc.patch({"id": "vllm", "set": {"price": price}})
    server.play(*(Reply("ok", usage={"prompt_tokens": count}) for count in (1000, 1001)))
    dshc("run", "hi")
    dshc("run", "--continue", "more")
    assert dshc.command("usage")["cost"] == pytest.approx(3002 / 1e6)


@pytest.mark.parametrize("day, hour, rate", [(4, 2, 0.3), (4, 5, 0.15), (2, 2, 0.15)])
def test_deepseek_costs_double_in_the_peak_hours_of_a_weekday(dshc, model, day, hour, rate):
    model.play(Reply("ok", usage={"prompt_tokens": 1_000}))
    dshc("run", "hi")
    then = datetime(2027, 1, day, hour, tzinfo=timezone.utc).timestamp()
    log, time = dshc.log(), dshc.events("assistant/message")[0]["time"]
    log.write_text(log.read_text().replace(f'"time":{time}', f'"time":{int(then * 1000)}'))
    assert dshc.command("usage")["cost"] == pytest.approx(rate / 1000)


def test_dollar_prices_are_not_taken_for_another_currency(dshc, model):
    assert "US dollars" in dshc("run", "--budget", "5cny", "hi", code=2).stderr
    dshc.write("~/budget.json", {"currency": "¥"})
    assert "has no price" in dshc("run", "--budget", "5cny", "hi", code=2).stderr
