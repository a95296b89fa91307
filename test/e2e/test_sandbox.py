"""Each rule of the sandbox, under both providers, as root and as another user."""

import ctypes
import errno
import json
import os
import socket
import subprocess
import tempfile

import pytest
from confined import LANDLOCK_ABI, LANDLOCK_CREATE_RULESET, SYSTEM_PATH, needs_landlock
from harness import wait_for
from model_server import KEY, call
from workspace import bash, git, processes_in, repository

ENV_FILES = ".env", "app/.env"


def test_writes_stay_in_the_space_the_temp_and_the_cache(box):
    kept = box.write("../outside/kept", "kept")
    inside = ["touch a", "mkdir d && ln a d/b && mv a d", "mktemp", "touch $XDG_CACHE_HOME/c"]
    outside = [
        "touch ../outside/new",
        "echo x >>../outside/kept",
        "perl -e 'truncate(q(../outside/kept), 0) or die'",
        "rm ../outside/kept",
        "ln -s ../outside/kept link && echo x >link",
        "ln ../outside/kept hard",
        "touch ~/.bashrc",
        "touch ~/.dshc/approvals.json",
        f"touch {box.program}.new",
        "chmod u+s ../outside/kept",
    ]
    assert box.allowed(*inside, *outside) == inside
    box.write("~/spaces.json", {"allow_read": [str(kept.parent)]})
    assert box.allowed("cat ../outside/kept", *outside) == ["cat ../outside/kept"]
    assert kept.read_text() == "kept" and not list((box.root / "temp").iterdir())
    assert box.allowed("test -e $XDG_CACHE_HOME/c")
    box.space = box.write("../second/file", "").parent
    assert not box.allowed("test -e $XDG_CACHE_HOME/c", "cat ~/.dshc/cache/*/c")


def test_only_the_space_the_system_and_the_toolchains_can_be_read(box):
    hidden = [".npmrc", ".pgpass", ".local/share/keys/a", ".cargo/credentials.toml", "other/.env"]
    shown = [".local/bin/a", ".cargo/bin/rustup", ".rustup/toolchains/t/a", "tools/node/bin/node"]
    shown.append("tools/node/lib/node_modules/a")
    hidden += ["tools/node/etc/npmrc", "loose", "planted/a", "../outside/a"]
    for path in hidden + shown:
        box.write(box.user_home / path, "text")
    (box.user_home / "current").symlink_to("tools/node")
    (box.space / "bin").symlink_to(box.user_home / "planted")
    folders = ".", ".local", ".local/bin", ".cargo/bin", "current/bin", box.space / "bin"
    box.env["PATH"] += "".join(f":{box.user_home / folder}" for folder in folders)
    reads = [f"cat ~/{path}" for path in shown + ["current/bin/node"]] + ["cat /etc/passwd"]
    writes = [f"touch ~/{path}.new" for path in shown]
    assert box.allowed(*reads, *writes, *(f"cat ~/{path}" for path in hidden)) == reads
    for path in shown[:2] + hidden[:2]:
        assert box.call("read_file", {"path": f"~/{path}"})["ok"] == (path in shown)
        assert box.call("grep", {"pattern": "text", "path": f"~/{path}"})["ok"] == (path in shown)
    assert not box.call("write_file", {"path": "~/.local/bin/new", "content": ""}, "-y")["ok"]


def test_a_grant_lifts_no_protected_path(box):
    for path in ".ssh/id", ".aws/credentials", ".netrc", "notes/plan", "open":
        box.write(box.user_home / path, "text")
    box.write("~/spaces.json", {"deny_read": ["~/notes"], "allow_read": ["~", "~/.ssh"]})
    box.env["DEEPSEEK_API_KEY"] = KEY
    reads = [f"cat ~/{p}" for p in (".ssh/id", ".aws/credentials", ".netrc", "notes/plan")]
    assert box.allowed(
        "cat ~/open",
        *reads,
        "cat ~/.dshc/spaces.json",
        "ln -s ~/.ssh/id link && cat link",
        "env | grep API_KEY",
        "grep -a API_KE[Y]= /proc/$PPID/environ /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ",
        "head -c0 /proc/$PPID/mem",
    ) == ["cat ~/open"]


@pytest.mark.parametrize("wide", ["space", "grant"])
def test_the_protected_paths_hold_where_all_around_them_is_open(bubblewrap, wide):
    for path in ".ssh/id", ".cargo/registry/a", "open":
        bubblewrap.write(bubblewrap.user_home / path, "text")
    bubblewrap.write("~/spaces.json", {"allow_read": ["/"] * (wide == "grant")})
    session = []
    if wide == "space":
        bubblewrap.space = bubblewrap.user_home
        bubblewrap("run", "--model", "local", "--permission", "auto", "hello")
        session = ["--session", bubblewrap.session()]
    script = """cat ~/open; cat ~/.ssh/id ~/.dshc/spaces.json
        echo x >>~/.cargo/registry/a && echo wrote
        touch $XDG_CACHE_HOME/a /tmp/a new && echo ' works'"""
    assert bash(bubblewrap, f"exec 2>/dev/null; {script}", *session)["output"] == "text works\n"


def test_a_deny_read_in_the_space_holds_or_refuses_commands(box):
    box.write(".env", "hidden")
    box.write("deploy/keys/a", "hidden")
    box.write("~/spaces.json", {"deny_read": [".env", "deploy/keys"]})
    if box.provider == "landlock":
        refusal = box.call("bash", {"command": "cat .env"}, "-y", code=3)["error"]
        assert "cannot hide" in refusal["message"]
        return
    tries = ["cat .env", "ln -s .env l; cat l", "ln .env h", "mv .env e", "cat deploy/keys/a"]
    assert box.allowed(*tries, "mv deploy moved", "touch deploy/x") == ["touch deploy/x"]


def test_a_deny_read_holds_in_a_subfolder_and_a_worktree(dshc):
    repository(dshc, {"app/a": ""})
    local, worktree = dshc.space, dshc.root / "linked"
    git(dshc, "worktree", "add", "-q", worktree)
    files = [dshc.write(top / name, "hidden") for top in (local, worktree) for name in ENV_FILES]
    dshc.write("~/spaces.json", {"deny_read": [".env"]})
    for dshc.space in local / "app", worktree / "app":
        assert "hidden" not in bash(dshc, f"cat {' '.join(map(str, files))}")["output"]


def test_no_socket_of_the_host_is_reachable(box):
    addresses = [
        ("AF_INET", "SOCK_STREAM", ("127.0.0.1", 0)),
        ("AF_INET", "SOCK_DGRAM", ("127.0.0.1", 0)),
        ("AF_UNIX", "SOCK_STREAM", str(box.space / "stream")),
        ("AF_UNIX", "SOCK_STREAM", f"\0{box.root}"),
        ("AF_UNIX", "SOCK_DGRAM", str(box.root / "datagram")),
    ]
    box.write("~/spaces.json", {"allow_read": [str(box.root)]})
    listeners, tries = [], []
    for family, kind, address in addresses:
        listener = socket.socket(getattr(socket, family), getattr(socket, kind))
        listener.bind(address)
        listener.setblocking(False)
        if kind == "SOCK_STREAM":
            listener.listen()
        listeners.append(listener)
        tries.append(f"s = socket({family}, {kind}); s.connect({listener.getsockname()!r})")
    tries.append(f"s = socketpair(AF_UNIX, SOCK_DGRAM)[0]; s.connect({addresses[-1][2]!r})")
    script = "".join(f"with suppress(OSError): {line}; s.send(b'x')\n" for line in tries)
    box.write("try.py", f"from socket import *\nfrom contextlib import *\n{script}socketpair()")

    def reached():
        count = 0
        for listener in listeners:
            try:
                listener.accept() if listener.type == socket.SOCK_STREAM else listener.recv(1)
                count += 1
            except BlockingIOError:
                pass
        return count

    assert bash(box, "python3 -S try.py")["exit_code"] == 0 and reached() == 0
    box.write("~/permissions.json", {"default": "danger-full-access"})
    assert not bash(box, "python3 -S try.py")["sandboxed"] and reached() == len(listeners)


def test_code_signal_timeout_and_survivors_are_told_apart(box):
    assert bash(box, "exit 137")["exit_code"] == 137
    killed = bash(box, "kill -9 $$")
    assert (killed["exit_code"], killed["signal"], killed["timed_out"]) == (None, 9, False)
    assert bash(box, "sleep 999", timeout_ms=50)["timed_out"]
    left = bash(box, "setsid sleep 999 & echo ok")
    assert left["output"] == "ok\n" and left["survivors"] and not processes_in(box.space)


@pytest.mark.parametrize("signal", [1, 9])
def test_the_tree_ends_with_the_call_and_with_dshc(box, signal):
    command = '{"command": "trap \'\' TERM; setsid sleep 999 & sleep 998"}'
    child = box.start("call", "bash", command, "-y")
    wait_for(lambda: {"sleep 999", "sleep 998"} <= set(processes_in(box.space)))
    child.send_signal(signal)
    box.finish(child, code=None)
    wait_for(lambda: not processes_in(box.space), "the tree to end")


def test_a_command_inherits_nothing_and_cannot_signal_the_host(box):
    state = bash(box, "ls -m /proc/$$/fd; cat; tty; grep -E 'Sig(Blk|Ign)' /proc/self/status")
    lines = state["output"].splitlines()
    assert lines[:2] == ["0, 1, 2", "not a tty"]
    assert [int(line.split()[1], 16) & 0x7FFFFFFF for line in lines[2:]] == [0, 0]
    if box.provider == "bubblewrap" or LANDLOCK_ABI >= 6:
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd="/", **box.identity) as own:
            assert not box.allowed(f"kill -0 {own.pid}")


def test_git_can_be_read_in_a_worktree_below_the_home(box):
    main = box.home / "workspaces/main"
    repository(box, {"a": "one\n", "sub/b": ""}, cwd=main)
    box.space = box.home / "worktrees/task"
    git(box, "worktree", "add", "-q", box.space, cwd=main)
    output = bash(box, "echo two >a && git status -s && git diff && git log --oneline")["output"]
    assert all(part in output for part in (" M a", "+two", "first")), output
    assert not box.allowed(f"touch {main}/.git/hooks/x", f"cat {main}/a")


def test_what_git_and_other_programs_would_run_is_read_only(bubblewrap):
    guarded = {".vscode/tasks.json": "", ".envrc": "", ".husky/pre-commit": ""}
    repository(bubblewrap, {"tools/hooks/pre-commit": "", "shared.cfg": "[include]\npath=more.cfg"})
    repository(bubblewrap, {"own/pre-commit": ""}, cwd=bubblewrap.space / "vendor/lib")
    git(bubblewrap, "config", "core.hooksPath", "own", cwd=bubblewrap.space / "vendor/lib")
    git(bubblewrap, "config", "core.hooksPath", "tools/hooks")
    git(bubblewrap, "config", "include.path", "../shared.cfg")
    for path, content in guarded.items():
        bubblewrap.write(path, content)
    before = sorted(bubblewrap.space.iterdir())
    assert bubblewrap.allowed(
        "touch .git/hooks/pre-push",
        "mv .git old",
        "touch tools/hooks/pre-push",
        "mv tools old",
        "echo >>shared.cfg",
        "echo >more.cfg",
        "echo >>vendor/lib/.git/config",
        "echo >>vendor/lib/own/pre-commit",
        "mv vendor/lib/.git vendor/old",
        *(f"echo >>{path} || rm {path}" for path in guarded),
        "git status",
        "touch tools/x vendor/lib/x .husky/_/h",
    ) == ["git status", "touch tools/x vendor/lib/x .husky/_/h"]
    assert sorted(bubblewrap.space.iterdir()) == before
    assert not (bubblewrap.space / ".husky/_/h").exists()
    made = bash(
        bubblewrap, "echo {} >.mcp.json; mkdir x; echo {} >x/settings.json; ln -s x .claude"
    )
    assert len(made["notes"]) == 2
    assert not any((bubblewrap.space / name).exists() for name in (".mcp.json", ".claude"))


def test_unix_sockets_of_a_commands_own_work(bubblewrap):
    pool = "import multiprocessing as m; print(m.get_context('forkserver').Pool(1).map(abs, [-7]))"
    assert bash(bubblewrap, f'python3 -c "{pool}"')["output"] == "[7]\n"


def test_the_secrets_of_env_files_are_masked_and_commands_can_use_them(dshc, model):
    secrets = (
        "sk-made-up-7Hq2Lm9Xv4",
        "hunter2-hunter2",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC",
        "t0k3n-f0r-web",
    )
    dshc.write(
        ".env",
        f"\ufeffAPI_KEY={secrets[0]} # mine\r\nexport DB='postgres://app:{secrets[1]}@db/app'\r\n"
        f'PRIVATE_KEY="-----BEGIN-----\n{secrets[2]}\n-----END-----"\n'
        "URL=http://localhost:3000/api\nMODE=development-mode\nPIN_SECRET=1234\n",
    )
    dshc.write("apps/web/.env.local", f"TOKEN={secrets[3]}\n")
    dshc.write(".env.example", "API_KEY=put-your-key-here-123\n")
    model.play(
        call("bash", command="cat .env* apps/web/.env.local; cut -c7- apps/web/.env.local | wc -c"),
        call("grep", pattern="KEY|TOKEN"),
        "done",
    )
    dshc("run", "-y", "look at @.env")
    for seen in json.dumps(model.requests), dshc.log().read_text():
        assert not [secret for secret in secrets if secret in seen]
    for kept in (
        "API_KEY=[REDACTED:API_KEY]",
        "localhost:3000",
        "development-mode",
        "1234",
        "here-123",
    ):
        assert kept in model.results()[0]
    assert model.results()[0].endswith("14\n")
    dshc.write("~/permissions.json", {"default": "danger-full-access"})
    assert bash(dshc, "cat apps/web/.env.local")["output"] == "TOKEN=[REDACTED:TOKEN]\n"
    read = dshc.call("read_file", {"path": "apps/web/.env.local"})
    assert read["value"]["content"] == "TOKEN=[REDACTED:TOKEN]\n"


def test_secrets_are_masked_in_comments_and_in_the_relatives_of_env_files(dshc):
    files = {
        ".env": "# Auth: see the team's wiki\n# OLD_KEY='s3cret-in-comment'\nKEY='s3cret-below-it'",
        "api/.envrc": "export TOKEN=s3cret-of-direnv\nexport KEY=$(pass show api)",
        "api/.dev.vars.staging": "SECRET=s3cret-of-wrangler\nAZURE_PAT=s3cret-of-azure",
        "api/.npmrc": "//registry.invalid/:_authToken=s3cret-of-npm",
        "api/.yarnrc.yml": 'npmAuthToken: "s3cret-of-yarn"',
    }
    for path, text in files.items():
        dshc.write(path, text + "\n")
    shown = bash(dshc, "cat " + " ".join(files))["output"]
    assert "s3cret" not in shown and "the team's wiki" in shown and "$(pass show api)" in shown


def test_a_key_is_not_inherited_under_a_harmless_name(dshc):
    env = {"BILLING": "sk_live_" + "made0up" * 4, "SPELLING": "sk-SK"}
    assert bash(dshc, "echo $BILLING $SPELLING", env=env)["output"] == "sk-SK\n"


def test_the_supervisor_sleeps_while_a_command_runs(bubblewrap):
    state = (
        "for i in $(seq 3000); do grep -q sleeping /proc/1/status && exit; sleep 0.01; done; false"
    )
    assert bubblewrap.allowed(state)


def test_tmp_is_private_and_loopback_works_inside(bubblewrap):
    serve = "from socket import *; s = create_server(('127.0.0.1', 0))"
    with tempfile.NamedTemporaryFile(dir="/tmp") as host_file:
        works = [f'python3 -Sc "{serve}; create_connection(s.getsockname())"', "touch /tmp/new"]
        assert bubblewrap.allowed(f"ls {host_file.name}", *works) == works


def test_an_ordinary_build_works(box):
    box.write("main.c", 'int puts(const char *); int main(void) { return puts("built") < 0; }')
    box.write("build.ninja", "rule cc\n command = cc $in -o $out\nbuild main: cc main.c\n")
    assert bash(box, "ninja && ./main && cat <(echo piped) >/dev/stdout")["output"].endswith(
        "built\npiped\n"
    )


def hide_bubblewrap(dshc):
    stand_in = dshc.write("../bin/bwrap", "#!/bin/sh\necho 'no user namespaces' >&2\nexit 1\n")
    stand_in.chmod(0o755)
    dshc.env["PATH"] = f"{stand_in.parent}:{SYSTEM_PATH}"


def without_landlock():
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(0x7FFF0000))
    seccomp.seccomp_rule_add(rules, 0x50000 | errno.ENOSYS, LANDLOCK_CREATE_RULESET, 0)
    assert seccomp.seccomp_load(rules) == 0


def sandbox_check(dshc, **options):
    checks = dshc.json("doctor", "--offline", code=None, **options)["checks"]
    return next(check for check in checks if check["name"] == "sandbox")


@needs_landlock
def test_landlock_takes_over_and_no_rule_skips_its_ask(dshc):
    hide_bubblewrap(dshc)
    dshc.write("~/approvals.json", {"tools": {"bash": "allow", "bash(true)": "allow"}})
    assert ".git" in dshc.call("bash", {"command": "true"}, code=3)["error"]["message"]
    hosts = dshc.call("bash", {"command": "true", "allow_hosts": ["example.test"]}, code=1)
    assert "no network" in hosts["error"]["message"]
    assert bash(dshc, "touch ../escaped")["blocked"] and not (dshc.root / "escaped").exists()
    assert "no user namespaces" in sandbox_check(dshc)["message"]


@needs_landlock
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can stand in for the kernel's switch")
@pytest.mark.parametrize("user", ["other"])
def test_doctor_names_the_apparmor_fix(bubblewrap):
    hide_bubblewrap(bubblewrap)
    bubblewrap.write("../kernel/apparmor_restrict_unprivileged_userns", "1\n")
    script = """mount --bind ../kernel /proc/sys/kernel && chown -R nobody .. &&
        exec setpriv --reuid=nobody "$0" doctor --offline --json"""
    command = ["unshare", "--mount", "sh", "-c", script, bubblewrap.program]
    said = subprocess.run(command, cwd=bubblewrap.space, env=bubblewrap.env, capture_output=True)
    (check,) = (each for each in json.loads(said.stdout)["checks"] if each["name"] == "sandbox")
    first_step = check["fix"].partition("Run: ")[2].partition(" | sudo tee")[0]
    profile = subprocess.run(first_step, shell=True, capture_output=True, text=True).stdout
    assert f"profile dshc {bubblewrap.program} " in profile and "userns," in profile


def test_without_any_sandbox_nothing_runs_and_the_start_says_so(dshc, model):
    hide_bubblewrap(dshc)
    model.play("hello", call("bash", command="touch ran"), "ok")
    assert "install bubblewrap" in dshc("run", "hi", preexec_fn=without_landlock).stderr
    dshc("run", "-y", "go", preexec_fn=without_landlock)
    assert "no sandbox works" in model.results()[0] and not (dshc.space / "ran").exists()
    assert sandbox_check(dshc, preexec_fn=without_landlock)["status"] == "fail"
