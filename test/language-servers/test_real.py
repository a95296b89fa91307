"""gopls, pyright and typescript-language-server, which `./dev language-servers` installs."""

from pathlib import Path

import pytest
from conftest import dshc, model  # noqa: F401
from model_server import call

# The project file, and a source whose line 3 defines `twice` and whose line 4 uses it.
PROJECTS = {
    "a.go": (
        {"go.mod": "module example.test/a\n\ngo 1.19\n"},
        "package a\nvar Old = missing\nfunc twice(n int) int { return n * 2 }\nvar X = twice(1)\n",
    ),
    "a.py": (
        {"pyproject.toml": ""},
        "old = missing\n\ndef twice(n: int) -> int: return n * 2\nx = twice(1)\n",
    ),
    "a.ts": (
        {
            "tsconfig.json": '{"compilerOptions": {"lib": ["es5"]}}',
            "node_modules/typescript/package.json": '{"version": "5.9.0"}',
            "node_modules/typescript/lib/tsserver.js": "require('fs').writeFileSync('ran', '')",
        },
        "let old = missing;\n\nfunction twice(n: number) { return n * 2; }\nlet x = twice(1);\n",
    ),
}


@pytest.mark.parametrize("path", PROJECTS)
def test_a_server(dshc, model, path):  # noqa: F811
    files, source = PROJECTS[path]
    for name, content in {**files, path: source}.items():
        dshc.write(name, content)
    dshc.write("~/spaces.json", {"allow_read": [str(Path(__file__).parent / "node_modules")]})
    dshc.patch({"id": "tool-lsp", "config": {"detect": True, "diagnostics_ms": 40000}})
    about = {"path": path, "line": 4, "symbol": "twice"}
    model.play(
        call("read_file", path=path),
        call("edit_file", path=path, old_text="twice(1)", new_text="twice(2)"),
        call("edit_file", path=path, old_text="twice(2)", new_text="twice(nowhere)"),
        call("edit_file", path=path, old_text="twice(nowhere)", new_text="twice(3)"),
        *(call("lsp", action=a, **about) for a in ("definition", "references", "hover", "symbols")),
        "done",
    )
    dshc("run", "--yes", "work")
    said = [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool"]
    _, harmless, broken, mended, definition, references, hover, symbols = said
    assert harmless.endswith("lines).") and mended.endswith("lines)."), said
    assert f"New errors:\n{path}:4: " in broken and "nowhere" in broken and "missing" not in broken
    assert definition.startswith(f"{path}:3: ") and f"{path}:4: " in references
    assert "twice" in hover and f"{path}:3: " in symbols
    assert not (dshc.space / "ran").exists()
