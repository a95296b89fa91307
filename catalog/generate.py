#!/usr/bin/env python3
"""Writes the catalog, the reference pages and the man page from what a built dshc says of itself.

usage: generate.py BUILD_FOLDER [--check]

notes.json adds what no descriptor holds: how a plugin is tested, how to mount one that no shipped
profile does, and the risk of one whose tools come from its config.
@SOURCE@ stands for the checkout.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = Any
SOURCE = Path(__file__).resolve().parents[1]
RISKS = ["read", "write", "execute"]
GENERATED = "Generated from the plugins by `./dev catalog`."


def ask(build: Path, patches: list[Json], *command: str) -> Json:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "patch.yml").write_text(json.dumps(patches))
        argv: list[str | Path] = [build / "bin/dshc", "--profile", "enterprise", *command, "--json"]
        env = {"PATH": os.environ["PATH"], "DSHC_HOME": home, "G_SLICE": "always-malloc"}
        return json.loads(subprocess.run(argv, env=env, check=True, capture_output=True).stdout)


def describe(row: Json, tools: list[Json], note: Json, category: str) -> Json:
    plugin = row["plugin"]
    own = [
        {k: v for k, v in tool.items() if k != "row"} for tool in tools if tool["row"] == row["id"]
    ]
    unrisked = "control" if plugin["critical"] else "none"
    for file in note["tests"]:
        assert (SOURCE / file).exists(), f"notes.json names {file}, which does not exist"
    return {
        **{key: plugin[key] for key in ("id", "version", "summary")},
        "category": category,
        "risk": note.get("risk")
        or max((t["risk"] for t in own), key=RISKS.index, default=unrisked),
        **{key: plugin[key] for key in ("critical", "provides", "needs", "uses")},
        "tools": own,
        "commands": row["commands"],
        "config": plugin["config_schema"],
        "tested": {"against": note.get("against", "the real host"), "files": note["tests"]},
    }


def mount(build: Path, patches: list[Json]) -> tuple[dict[str, Json], list[Json]]:
    """The rows by their plugins' names, each with its commands' first words, and the tools."""
    rows = ask(build, patches, "plugin", "list")["rows"]
    commands = ask(build, patches, "help")["commands"]
    for row in rows:
        row["commands"] = sorted({c["name"].split()[0] for c in commands if c["row"] == row["id"]})
    return {row["name"]: row for row in rows}, ask(build, patches, "plugin", "tools")["tools"]


def list_plugins(build: Path) -> list[Json]:
    notes = json.loads((SOURCE / "catalog/notes.json").read_text().replace("@SOURCE@", str(SOURCE)))
    names = sorted(path.stem for path in build.glob("lib/dshc/plugins/*.so"))
    assert names == sorted(notes), f"notes.json and the build differ: {set(names) ^ set(notes)}"
    shipped = mount(build, [])
    plugins = []
    for name in names:
        note = notes[name]
        row = {"id": note.get("replaces", name), "name": name, "config": note.get("config")}
        patch = row if "replaces" in note else {"insert": [row]}
        rows, tools = shipped if name in shipped[0] else mount(build, [patch])
        category = (build / "plugin-folders" / name).read_text().split("/")[0]
        plugins.append(describe(rows[name], [] if "risk" in note else tools, note, category))
    return plugins


def type_of(schema: Json) -> str:
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum", [schema.get("const")]))
    if "anyOf" in schema:
        return " or ".join(map(type_of, schema["anyOf"]))
    if "items" in schema:
        return f"list of {type_of(schema['items'])}"
    limits = (
        f" {schema['minimum']} to {schema['maximum']}"
        if {"minimum", "maximum"} <= schema.keys()
        else ""
    )
    return f"{schema.get('type', 'any')}{limits}"


def key_rows(schema: Json, prefix: str = "") -> list[str]:
    rows = []
    for name, key in schema.get("properties", {}).items():
        default = f"`{json.dumps(key['default'])}`" if "default" in key else ""
        need = "required" if name in schema.get("required", []) else default
        cells = [f"`{prefix}{name}`", type_of(key), need, key.get("description", "")]
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        rows += key_rows(key.get("items", key), f"{prefix}{name}{'[]' * ('items' in key)}.")
    return rows


def section(title: str, text: str, schema: Json) -> str:
    rows = key_rows(schema)
    table = ["", "| Key | Type | Default | Meaning |", "|---|---|---|---|", *rows] if rows else []
    return "\n".join([f"\n## {title}\n", text, *table]) + "\n"


def config_page(plugins: list[Json]) -> str:
    return f"# Config reference\n\n{GENERATED} Plugins without config are left out.\n" + "".join(
        section(plugin["id"], f"{plugin['summary']}.", plugin["config"])
        for plugin in plugins
        if plugin["config"].get("properties")
    )


def tools_page(plugins: list[Json]) -> str:
    return f"# Tool reference\n\n{GENERATED}\n" + "".join(
        section(
            tool["name"],
            f"Risk `{tool['risk']}`, from `{plugin['id']}`. {tool['description']}",
            tool["parameters"],
        )
        for plugin in plugins
        for tool in plugin["tools"]
    )


def man_page(commands: list[Json]) -> str:
    entries = "".join(
        f".TP\n.B {command['usage']}\n{command['summary']}.\n".replace("-", "\\-")
        for command in commands
        if not command["hidden"]
    )
    return (SOURCE / "packaging/dshc.1.in").read_text().replace("@COMMANDS@\n", entries)


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    plugins = list_plugins(build)
    outputs = {
        "catalog/plugins.json": json.dumps({"version": 1, "plugins": plugins}, indent=1) + "\n",
        "docs/reference/config.md": config_page(plugins),
        "docs/reference/tools.md": tools_page(plugins),
        "packaging/dshc.1": man_page(ask(build, [], "help")["commands"]),
    }
    stale = [n for n, text in outputs.items() if (SOURCE / n).read_text() != text]
    if stale and "--check" in sys.argv:
        print(f"out of date: {', '.join(stale)}; run ./dev catalog", file=sys.stderr)
        return 1
    for name in stale:
        (SOURCE / name).write_text(outputs[name])
    return 0


if __name__ == "__main__":
    sys.exit(main())
