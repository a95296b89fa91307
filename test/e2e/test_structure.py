"""The files of a plugin use each other in one direction, as the compiled objects show."""

import collections
import graphlib
import json
import subprocess
from pathlib import Path

from harness import BUILD, SOURCE


def objects_by_target():
    """{target: {object: source}} for all that is built from plugins/."""
    targets = collections.defaultdict(dict)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = entry["command"].split()
        built = Path(entry["directory"], words[words.index("-o") + 1])
        if built.is_relative_to(BUILD / "plugins"):
            target = next(part for part in built.parts if part.endswith(".dir"))
            targets[target.removesuffix(".dir")][str(built)] = Path(entry["file"])
    return targets


def uses(objects):
    """{object: {other object: [the symbols that it takes from there]}}."""
    listing = subprocess.check_output(["nm", "-A", "-P", "-g", *objects], text=True)
    symbols = [line.replace(": ", " ", 1).split()[:3] for line in listing.splitlines()]
    homes = {name: path for path, name, kind in symbols if kind not in "Uwv"}
    graph = {path: collections.defaultdict(list) for path in objects}
    for path, name, kind in symbols:
        if kind == "U" and name in homes:
            graph[path][homes[name]].append(name)
    return graph


def circle(objects):
    """One circle among the objects, in words, or None."""
    graph = uses(objects)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        path = error.args[1][::-1]
        return "; ".join(
            f"{objects[a].name} takes {', '.join(graph[a][b])} from {objects[b].name}"
            for a, b in zip(path, path[1:])
        )
    return None


def test_no_plugin_has_a_circle():
    targets = objects_by_target()
    assert len(targets) >= len(list(SOURCE.glob("plugins/*/*/CMakeLists.txt")))
    circles = {name: circle(objects) for name, objects in targets.items()}
    assert not "\n".join(f"{name}: {found}" for name, found in circles.items() if found)


def test_a_circle_is_seen(tmp_path):
    objects = {}
    for name, other in ("ab", "bc", "ca"):
        source = tmp_path / f"{name}.c"
        source.write_text(f"void {other}(void); void {name}(void) {{ {other}(); }}")
        subprocess.run(["cc", "-c", source, "-o", f"{source}.o"], check=True)
        objects[f"{source}.o"] = source
    assert "a.c takes b from b.c" in circle(objects)
    objects.popitem()
    assert circle(objects) is None
