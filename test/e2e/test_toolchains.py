"""Real toolchains, copied below a made-up home directory, against a registry on loopback."""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from file_server import FileServer
from model_server import call
from terminal import Terminal
from workspace import bash, git, repository

TOKEN = "made-up-token-4711"


@pytest.fixture
def registry(dshc):
    dshc.env["PATH"] = "/usr/bin:/bin"
    with FileServer(dshc.root / "registry") as running:
        yield running


def program(name):
    return Path(shutil.which(name) or pytest.skip(f"{name} is not installed"))


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def plant(source, target, *parts):
    """Copies parts of a toolchain, by hard links where it can."""
    for part in parts:
        (target / part).parent.mkdir(parents=True, exist_ok=True)
        for how in "-al", "-a":
            if not subprocess.run(["cp", how, "-T", source / part, target / part]).returncode:
                break


def on_path(dshc, folder):
    dshc.env["PATH"] = f"{folder}:{dshc.env['PATH']}"


def publish(dshc, registry, path, content):
    """`content` is text, JSON, or for an archive its files. Returns the bytes."""
    packed = io.BytesIO()
    if path.endswith((".zip", ".whl")):
        with zipfile.ZipFile(packed, "w") as archive:
            for name, text in content.items():
                archive.writestr(name, text)
    elif path.endswith((".tgz", "download")):
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for name, text in content.items():
                member = tarfile.TarInfo(name)
                member.size, member.mtime = len(text), 1_600_000_000
                archive.addfile(member, io.BytesIO(text.encode()))
    return dshc.write(registry.folder / path, packed.getvalue() or content).read_bytes()


def succeeds(dshc, registry, command, *flags):
    value = bash(dshc, f"set -e; {command}", "--allow-host", registry.host, *flags)
    assert value["exit_code"] == 0 and "notes" not in value, value
    return value["output"]


@pytest.fixture
def node(dshc, registry):
    prefix = program("node").resolve().parents[1]
    if (prefix / "lib/node_modules/npm").exists():
        nvm = dshc.user_home / ".nvm/versions/node/v1"
        plant(prefix, nvm, "bin/node", "bin/npm", "lib/node_modules/npm")
        on_path(dshc, nvm / "bin")
    manifest = {"name": "adder", "version": "1.0.0"}
    files = {"package/package.json": json.dumps(manifest), "package/index.js": "module.exports = 2"}
    publish(dshc, registry, "adder.tgz", files)
    version = {**manifest, "dist": {"tarball": f"{registry.url}/adder.tgz"}}
    publish(
        dshc, registry, "adder", {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    )
    settings = f"registry={registry.url}\naudit=false\n//{registry.host}/:_authToken={TOKEN}\n"
    dshc.write(dshc.user_home / ".npmrc", settings)


def test_a_node_task_takes_two_answers_on_the_first_day_and_none_after(dshc, model, registry, node):
    serve = """const http = require("http"), sum = require("./sum");
        const server = () => http.createServer((_, reply) => reply.end(`${sum}`));
        server().listen("/tmp/x.pipe", () => server().listen(3000));"""
    project = {
        "package.json": {"scripts": {"test": "node -e 'assert.equal(require(\"./sum\"), 3)'"}},
        "sum.js": "module.exports = require('adder') - 1\n",
        "serve.js": serve,
        ".gitignore": "node_modules\n",
    }
    repository(dshc, project)
    dshc.write(dshc.user_home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    task = [
        call("bash", command="npm install adder", allow_hosts=[registry.host]),
        call("bash", command="sed -i s/-/+/ sum.js && npm test"),
        call("bash", command="node serve.js", background=True),
        call("bash", command="until curl -s localhost:3000; do sleep 0.05; done"),
        call("bash", command="git add -A && git commit --allow-empty -qm fixed"),
        "done",
    ]
    model.play(*task, *task)
    terminal = Terminal(dshc, "run", "fix it")
    terminal.answer("a")
    terminal.answer("f")
    terminal.finish()
    assert model.results()[3] == "3\n" and "code" not in model.results()[1]
    dshc("run", "and again")
    assert git(dshc, "log", "--format=%s").split() == ["fixed", "fixed", "first"]
    assert not any(token for _, token in registry.seen) and not (dshc.user_home / ".npm").exists()


def test_a_granted_settings_file_is_used_and_its_secrets_are_masked(dshc, registry, node):
    output = succeeds(dshc, registry, "npm view adder; cat ~/.npmrc", "--allow-read", "~/.npmrc")
    assert registry.seen[0] == ("/adder", f"Bearer {TOKEN}")
    assert "_authToken=[REDACTED:" in output and TOKEN not in output


def test_pip_in_a_venv_under_pyenv(dshc, registry):
    source, pyenv = Path(output_of(program("pyenv"), "root")), dshc.user_home / ".pyenv"
    version = output_of("pyenv", "version-name")
    plant(source, pyenv, "bin", "libexec", "pyenv.d", f"versions/{version}")
    shutil.rmtree(next(pyenv.glob("versions/*/lib/*/site-packages")))
    dshc.write(pyenv / "version", version)
    dshc.env[
        "LD_LIBRARY_PATH"
    ] = f"{pyenv}/versions/{version}/lib"  # it was built for its old place
    on_path(dshc, f"{pyenv}/shims:{pyenv}/bin")
    subprocess.run(["pyenv", "rehash"], env=dshc.env, check=True)
    about = "adder-1.0.dist-info"
    files = {"adder.py": "two = 2", f"{about}/RECORD": ""}
    files[f"{about}/METADATA"] = "Metadata-Version: 2.1\nName: adder\nVersion: 1.0\n"
    files[f"{about}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    publish(dshc, registry, "adder/adder-1.0-py3-none-any.whl", files)
    settings = f"[global]\nindex-url = http://me:{TOKEN}@{registry.host}\n"
    dshc.write(dshc.user_home / ".config/pip/pip.conf", settings)
    steps = "python -m venv v; v/bin/pip install -q adder"
    output = succeeds(dshc, registry, f"{steps}; v/bin/python -c 'import adder; print(adder.two)'")
    assert output.endswith("2\n") and not any(token for _, token in registry.seen)


def test_cargo_under_rustup(dshc, registry):
    rustup, home = program("rustup"), dshc.user_home
    toolchain = Path(output_of("rustc", "--print", "sysroot"))
    plant(toolchain, home / ".rustup/toolchains" / toolchain.name, "bin", "lib")
    plant(rustup.parent, home / ".cargo/bin", "rustup", "cargo", "rustc", "rustdoc")
    dshc.write(
        home / ".rustup/settings.toml", f'version = "12"\ndefault_toolchain = "{toolchain.name}"'
    )
    (home / ".rustup/update-hashes").mkdir()
    on_path(dshc, home / ".cargo/bin")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    files = {"adder-1.0.0/Cargo.toml": package.format("adder")}
    files["adder-1.0.0/src/lib.rs"] = "pub const TWO: i32 = 2;"
    crate = publish(dshc, registry, "crates/adder/1.0.0/download", files)
    entry = {"name": "adder", "vers": "1.0.0", "deps": [], "features": {}}
    publish(
        dshc,
        registry,
        "ad/de/adder",
        json.dumps({**entry, "cksum": hashlib.sha256(crate).hexdigest()}),
    )
    publish(dshc, registry, "config.json", {"dl": f"{registry.url}/crates"})
    dshc.write(
        home / ".cargo/config.toml",
        f'[source.crates-io]\nreplace-with = "own"\n'
        f'[source.own]\nregistry = "sparse+{registry.url}/"\n'
        f'[registry]\ntoken = "{TOKEN}"\n',
    )
    dshc.write("Cargo.toml", package.format("app") + '[dependencies]\nadder = "1"\n')
    dshc.write("src/lib.rs", "#[test] fn adds() { assert_eq!(adder::TWO, 2) }")
    output = succeeds(dshc, registry, "cargo test --lib; cat $CARGO_HOME/config.toml")
    assert "1 passed" in output and TOKEN not in output and not (home / ".cargo/registry").exists()


def test_go_with_the_users_store_as_a_fallback(dshc, registry):
    on_path(dshc, program("go").parent)
    store = dshc.user_home / "go/pkg/mod/cache/download"
    for name, folder in ("adder", registry.folder), ("stored", store):
        module, versions = f"example.test/{name}", f"{folder}/example.test/{name}/@v"
        files = {"go.mod": f"module {module}\n", "a.go": f"package {name}\nconst Two = 2\n"}
        publish(dshc, registry, f"{versions}/list", "v1.0.0\n")
        publish(dshc, registry, f"{versions}/v1.0.0.info", {"Version": "v1.0.0"})
        publish(dshc, registry, f"{versions}/v1.0.0.mod", files["go.mod"])
        packed = {f"{module}@v1.0.0/{path}": text for path, text in files.items()}
        publish(dshc, registry, f"{versions}/v1.0.0.zip", packed)
    dshc.write(dshc.user_home / ".config/go/env", f"GOPROXY={registry.url}\nGOSUMDB=off\n")
    dshc.write("go.mod", "module app\ngo 1.19\n")
    imports = 'import ("example.test/adder"; "example.test/stored")'
    dshc.write("a.go", f"package app\n{imports}\nconst Four = adder.Two + stored.Two\n")
    succeeds(dshc, registry, "go mod tidy; go build")
    assert [path.name for path in store.parents[1].iterdir()] == ["cache"]


def test_maven_through_the_users_mirror(dshc, registry):
    on_path(dshc, program("mvn").parent)
    name = "<groupId>test</groupId><artifactId>parent</artifactId><version>1</version>"
    project = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
    publish(dshc, registry, "test/parent/1/parent-1.pom", project.format(name))
    dshc.write("pom.xml", project.format(f"<parent>{name}</parent><artifactId>app</artifactId>"))
    mirror = f"<mirror><id>own</id><mirrorOf>*</mirrorOf><url>{registry.url}</url></mirror>"
    server = f"<server><id>own</id><username>me</username><password>{TOKEN}</password></server>"
    settings = f"<settings><mirrors>{mirror}</mirrors><servers>{server}</servers></settings>"
    dshc.write(dshc.user_home / ".m2/settings.xml", settings)
    output = succeeds(dshc, registry, f"mvn -B validate; ! grep -r {TOKEN[:9]} $XDG_CACHE_HOME")
    assert "BUILD SUCCESS" in output and not (dshc.user_home / ".m2/repository").exists()


def test_cmake_fetches_builds_and_tests(dshc, registry):
    publish(dshc, registry, "adder.tgz", {"adder/adder.c": "int main(void) { return 0; }"})
    dshc.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.22)
        project(app C)
        include(FetchContent)
        FetchContent_Declare(adder URL {registry.url}/adder.tgz)
        FetchContent_MakeAvailable(adder)
        add_executable(app ${{adder_SOURCE_DIR}}/adder.c)
        enable_testing()
        add_test(app app)""",
    )
    steps = "cmake -G Ninja -B build; cmake --build build; ctest --test-dir build"
    assert "100% tests passed" in succeeds(dshc, registry, steps)


def test_generated_settings_keep_no_token_from_an_address_or_a_comment(dshc):
    url = "https://registry.test/all"
    files = {
        ".npmrc": f"registry={url}?token={TOKEN}\naudit=false ; {TOKEN}\n",
        ".config/pip/pip.conf": f"[global]\nextra-index-url =\n  {url}#{TOKEN}\n  #{TOKEN}\n",
        ".config/go/env": f"GOPROXY={url}?key={TOKEN}\n",
        ".cargo/config.toml": f'[registries.own]\nindex = "{url}?a=1&b={TOKEN}" # {TOKEN}\n'
        f'[build]\nrustflags = [\n  "-Ca#b", # [old] {TOKEN}\n  "-Cc",\n]\n',
        ".m2/settings.xml": f"<mirror><!-- {TOKEN} --><url>{url}?t={TOKEN}</url></mirror>",
        ".gitconfig": f'[remote "own"]\nurl = {url}?private_token={TOKEN}\n',
        "go/pkg/mod/cache/download/keep": "",
    }
    for path, text in files.items():
        dshc.write(dshc.user_home / path, text)
    dshc.env["PATH"] = f"{dshc.user_home}/go/bin:{dshc.env['PATH']}"
    bash(dshc, "env >seen; find $XDG_CACHE_HOME -type f -exec cat {} + >>seen")
    seen = (dshc.space / "seen").read_text()
    assert TOKEN not in seen and seen.count(url) >= 6
    assert '["-Ca#b","-Cc",]' in "".join(seen.split()) and "audit=false\n" in seen
