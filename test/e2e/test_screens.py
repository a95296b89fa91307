"""The commands behind a workbench's settings, file viewer and menus."""

import json
import os

import pytest
from sockets import Gateway

MINE = "{id: goals, set: {max_rounds: 3}}"


def run(app, command, fails=None, cwd=None, **args):
    reply = app.ask("call", name=command, args=args, cwd=cwd and str(cwd), fails=fails)
    return reply if fails else reply["result"]


def key_of(app, row, key):
    (found,) = [each for each in run(app, "config rows")["rows"] if each["id"] == row]
    return next(each for each in found["keys"] if each["key"] == key)


@pytest.mark.parametrize(
    "mine", [f"# notes\n- {MINE}", f"  - {MINE}\r\n", "[]\n", f"[{MINE}]", f"---\n- {MINE}\n...\n"]
)
def test_a_key_is_set_and_unset_beside_the_users_own_lines(app, dshc, mine):
    layer = dshc.write("~/patch.yml", mine)
    usual = key_of(app, "repeat-guard", "limit")
    assert usual["source"] is None and not usual["can_reset"]
    for value in 7, 9:
        run(app, "config row", id="repeat-guard", key="limit", value=value)
    now = key_of(app, "repeat-guard", "limit")
    assert now["value"] == 9 and now["can_reset"] and now["source"].startswith(f"{layer}:")
    saved = layer.read_bytes()
    refused = run(app, "config row", "internal", id="repeat-guard", key="limit", value="x")
    assert "nothing has changed" in refused["message"] and layer.read_bytes() == saved
    run(app, "config row", id="repeat-guard", key="limit")
    assert key_of(app, "repeat-guard", "limit") == usual
    assert ("max_rounds" in layer.read_text()) == ("max_rounds" in mine)
    dshc("config", "check")


def test_a_switch_is_confirmed_where_it_matters_and_can_be_undone(app, dshc):
    for disabled in True, False, True:
        run(app, "config row", id="goals", disabled=disabled)
    app.ask("call", line="/goal", fails="unknown-command")
    for row in "admin", "deepseek", "budget":
        refused = run(app, "config row", "internal", id=row, disabled=True)
        assert refused["cause"] == "needs_confirmation"
    run(app, "config row", id="admin", disabled=True, confirm=True)
    assert key_of(app, "repeat-guard", "limit")
    run(app, "config row", id="admin", disabled=False)
    refused = run(app, "config row", "internal", id="agent", disabled=True, confirm=True)
    assert "was not switched" in refused["message"]
    assert (dshc.home / "patch.yml").read_text().count("disabled") == 2


def test_a_row_in_use_takes_a_change_now_or_keeps_it_for_the_restart(app, dshc):
    run(app, "config row", id="llm", key="retries", value=1)
    assert json.loads((dshc.home / "model.json").read_text()) == {"retries": 1}
    assert key_of(app, "llm", "retries")["source"] == str(dshc.home / "model.json")
    run(app, "config row", "bad-request", id="llm", key="retries", value="many")
    run(app, "config row", id="llm", key="retries")
    assert key_of(app, "llm", "retries")["source"] is None
    run(app, "config row", "bad-request", id="gateway", key="max_clients", value=0)
    assert "restarts" in run(app, "config row", id="gateway", key="max_clients", value=5)["message"]
    waiting = key_of(app, "gateway", "max_clients")
    assert (waiting["value"], waiting["saved"]) == (2000, 5)
    assert "max_clients: 5" in dshc("config", "dump").stdout


def test_a_folder_is_listed_whole_with_its_dotfiles(app, dshc):
    names = [".hidden", *(f"f{n:04}" for n in range(1100))]
    for name in [*names, "sub/inner", ".git/HEAD"]:
        dshc.write(name, "")
    first = run(app, "files list", cwd=dshc.space)
    second = run(app, "files list", cwd=dshc.space, offset=first["next"])
    assert [each["name"] for each in first["entries"] + second["entries"]] == ["sub", *names]
    assert first["total"] == 1102 and "next" not in second
    (inner,) = run(app, "files list", cwd=dshc.space, path=first["entries"][0]["path"])["entries"]
    assert inner == {"name": "inner", "path": "sub/inner", "folder": False}


def test_a_file_is_read_in_pages_and_held_to_the_tools_rules(app, dshc):
    def read(path, fails=None, **args):
        return run(app, "files read", fails, dshc.space, path=path, **args)

    text = "".join(f"line {n} 行\n" for n in range(15000))
    dshc.write("long.txt", text)
    first = read("long.txt")
    assert first["text"] + read("long.txt", offset=first["next"])["text"] == text
    dshc.write("wide.txt", "é\n".encode("utf-16"))
    dshc.write("blob", b"\0\1")
    dshc.write(".env", "API_TOKEN=a1b2c3d4e5f6g7h8i9j0\n")
    os.mkfifo(dshc.space / "pipe")
    (dshc.space / "out").symlink_to(dshc.home / "web-token")
    assert read("wide.txt")["text"] == "é\n" and "binary" in read("blob")["note"]
    dshc.write("a.PNG", b"\x89PNG\0")
    assert read("a.PNG")["image"] == {"media_type": "image/png", "data": "iVBORwA="}
    assert "a1b2c3" not in read(".env")["text"]
    assert "regular" in read("pipe", "bad-request")["message"]
    for path in "out", "../user/.dshc/web-token":
        assert read(path, "internal")["cause"] in ("outside_space", "protected_path")


def test_forks_exports_and_the_built_in_workspace(app, dshc, model):
    model.play("Hello.")
    session = app.ask("message", text="hi")["sessionId"]
    app.event("turn/end")
    assert "Hello." in run(app, "session export", id=session, inline=True)["message"]
    for title in "hi (fork)", "hi (fork 2)":
        session = run(app, "session fork", id=session)["id"]
        assert run(app, "session show", id=session)["session"]["title"] == title
    (before,) = run(app, "space list")["spaces"]
    run(app, "space rename", id=before["id"], name="Scratch")
    (after,) = run(app, "space list")["spaces"]
    assert (after["name"], after["root"]) == ("Scratch", before["root"])


def test_the_token_outlives_a_restart_until_it_is_renewed(dshc):
    tokens = []
    for flags in [], [], ["--new-token"]:
        gateway = Gateway(dshc, *flags)
        tokens.append(gateway.token)
        client = gateway.connect({"Authorization": f"Bearer {tokens[0]}"})
        assert client.status == (401 if flags else 101)
        client.close()
        gateway.stop()
    assert (dshc.home / "web-token").stat().st_mode & 0o077 == 0
