#!/usr/bin/env python3
"""Times the plugin system: the pipeline, loading, reloading, and a project from the template."""

import json
import shutil

from common import DSHC, SOURCE, Bench, median_ms, medians_ms, print_table, temporary_bench, time_ms

PLUGINS = 100
GUARDS = 10


def build_template(bench: Bench, kind: str) -> None:
    project = bench.space / f"my-{kind}"
    bench.dshc("plugin", "new", project.name, "--kind", kind)
    bench.run("cmake", "-S", project, "-B", project / "build")
    bench.run("cmake", "--build", project / "build")
    bench.run("ctest", "--test-dir", project / "build")


def guard_layer(bench: Bench, count: int) -> str:
    """Rows of the policy template, each from a file of its own, so that each is really loaded."""
    rows = []
    for number in range(count):
        library = bench.root / f"guard-{number}.so"
        if not library.exists():
            shutil.copy(bench.space / "my-policy/build/my-policy.so", library)
        rows.append({"id": library.stem, "name": str(library), "config": {"denied_tools": ["x"]}})
    layer = bench.root / f"guards-{count}.yml"
    layer.write_text(json.dumps([{"insert": rows}]))
    return str(layer)


def build_probe(bench: Bench) -> None:
    """Builds the plugin that times calls and reloads from inside the process."""
    bench.env["PKG_CONFIG_PATH"] = str(DSHC.parents[1] / "lib/pkgconfig")
    flags = bench.run("pkg-config", "--cflags", "--libs", "dsh").split()
    library = bench.root / "probe.so"
    source = SOURCE / "bench/probe.c"
    bench.run(
        "cc", "-O2", "-shared", "-fPIC", '-DDSH_PLUGIN_VERSION="1"', source, *flags, "-o", library
    )
    bench.settings("patch.yml", [{"insert": [{"id": "probe", "name": str(library)}]}])


def main() -> None:
    with temporary_bench() as bench:
        project_ms = time_ms(lambda: build_template(bench, "connector"))
        build_template(bench, "policy")
        many, few = guard_layer(bench, PLUGINS), guard_layer(bench, GUARDS)
        echo = ["call", "echo", '{"text": "hi"}']
        bare_ms, loaded_ms = medians_ms(
            lambda: bench.dshc(*echo), lambda: bench.dshc("--patch", many, *echo), runs=51
        )
        native = ["--patch", str(SOURCE / "examples/native-tool/crc32.yml"), "call", "crc32"]
        native_ms = median_ms(lambda: bench.dshc(*native, '{"data": "hi"}'))
        build_probe(bench)
        inside = json.loads(bench.dshc("--patch", few, "probe", few, "--json"))
    print_table(
        ["What", "Time"],
        [
            [f"A call through the pipeline with {GUARDS} more guards, µs", inside["call_us"]],
            [f"Loading {PLUGINS} more plugins, ms", loaded_ms - bare_ms],
            [f"A reload that restarts {GUARDS} rows, ms", inside["reload_ms"]],
            ["A native tool's first call, with its example, ms", native_ms - bare_ms],
            ["Making, building and testing a connector, s", project_ms / 1000],
        ],
    )


if __name__ == "__main__":
    main()
