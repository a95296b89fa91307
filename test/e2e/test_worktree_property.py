"""Random repositories, tasks and Local work, checked against a model that never merges.

A file has five regions, far enough apart for git to merge them. An edit is a function on a
dictionary of files, so each layer's expected content is a composition of edits.
DSHC_FULL_SWEEP=1 tries many more seeds.
"""

import hashlib
import os
import random
from pathlib import Path

import pytest

SEEDS = range(500 if os.environ.get("DSHC_FULL_SWEEP") else 12)
FOLDERS = ["", "src/", "src/deep/", "src-x/", "a b/", "文/"]
FILE, PROGRAM, LINK = "100644", "100755", "120000"
TASK_REGION, INDEX_REGION, FILES_REGION, LATER_REGION, REGIONS = 0, 1, 2, 3, 5


class World:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.base = dict(self.new_file() for _ in range(self.random.randint(16, 30)))
        self.unclaimed = list(self.base)
        self.shared = [path for path in self.unclaimed[:6] if self.base[path][0] != LINK]
        del self.unclaimed[:6]

    def word(self):
        return f"{self.random.getrandbits(48):x}"

    def content(self, mode):
        if mode == LINK:
            return (self.word(),)
        end = self.random.choice(["\n", "\n", "\r\n"])
        return tuple("".join(self.word() + end for _ in range(5)) for _ in range(REGIONS))

    def new_file(self, folder=None):
        mode = self.random.choice([FILE, FILE, FILE, PROGRAM, LINK])
        folder = folder or self.random.choice([*FOLDERS, f"{self.word()}/"])
        return folder + self.word(), (mode, self.content(mode))

    def edit_region(self, path, region):
        line = self.word() + "\n"

        def apply(files):
            mode, parts = files[path]
            files[path] = mode, (*parts[:region], line + parts[region], *parts[region + 1 :])

        return apply

    def change_whole(self):
        """An edit of paths that no other edit has."""
        path, added = self.unclaimed.pop() if self.unclaimed else None, self.new_file()
        if not path:
            return lambda files: files.update([added])
        mode, parts = self.base[path]
        changes = self.random.choice(
            [
                [added],
                [(path, None)],
                [(path, added[1])],
                [(path, (FILE, (f"\0{self.word()}",)))],
                [(path, ({FILE: PROGRAM, PROGRAM: FILE, LINK: FILE}[mode], parts))],
                [(path, None), (added[0], (mode, parts))],
                [(path, None), self.new_file(f"{path}/")],
            ]
        )
        return lambda files: files.update(changes)

    def edits(self, region, least=0):
        shared = [
            self.edit_region(path, region) for path in self.shared if self.random.random() < 0.4
        ]
        return shared + [self.change_whole() for _ in range(self.random.randint(least, 4))]


def applied(files, *edit_lists):
    files = dict(files)
    for edit in (edit for edits in edit_lists for edit in edits):
        edit(files)
    return {path: file for path, file in files.items() if file}


def put(checkout, before, after):
    checkout.write({path: None for path in before if before[path] != after.get(path)})
    for path, (mode, parts) in after.items():
        if before.get(path) != (mode, parts):
            checkout.write({path: Path(parts[0]) if mode == LINK else "".join(parts)})
            if mode != LINK:
                (checkout / path).chmod(0o750 if mode == PROGRAM else 0o640)


def blob(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def expected(files):
    return {path: (mode, blob("".join(parts).encode())) for path, (mode, parts) in files.items()}


def layers(local):
    """HEAD, the index and the files on disk."""
    form = "--format=%(objectmode)|%(objectname)|%(path)"
    found = []
    for command in ("ls-tree", "-r", form, "HEAD"), ("ls-files", form):
        rows = (row.split("|") for row in local.git("-c", "core.quotePath=0", *command).split("\n"))
        found.append({path: (mode, name) for mode, name, path in rows})
    on_disk = {}
    for path, (mode, content) in local.files().items():
        if isinstance(content, str):
            on_disk[path] = LINK, blob(content.encode())
        elif content is not None:
            on_disk[path] = PROGRAM if int(mode, 8) & 0o100 else FILE, blob(content)
    return [*found, on_disk]


@pytest.mark.parametrize("seed", SEEDS)
def test_rollback_restores_all_and_finalize_commits_only_the_task(empty, seed):
    world, local = World(seed), empty
    head, work = world.base, world.edits(TASK_REGION, least=1)
    put(local, {}, head)
    task = local.init({}).create()
    midway = applied(head, work[: world.random.randint(0, len(work))])
    put(task, head, midway)
    task.git("add", "-A")
    if world.random.random() < 0.5:
        task.git("commit", "-q", "--allow-empty", "-m", "midway")
    put(task, midway, applied(head, work))
    task.ready()

    if world.random.random() < 0.5:
        head = applied(head, world.edits(REGIONS - 1, least=1))
        put(local, world.base, head)
        local.git("add", "-A")
        local.git("commit", "-qm", "later")
    index = applied(head, world.edits(INDEX_REGION))
    put(local, head, index)
    local.git("add", "-A")
    files = applied(index, world.edits(FILES_REGION))
    put(local, index, files)

    before = local.image()
    local("preview")
    assert layers(local) == [expected(head), expected(index), expected(applied(files, work))]
    local("rollback")
    assert local.image() == before

    # The user goes on working during a second preview, and may commit what was staged.
    local("preview")
    later = world.edits(LATER_REGION)
    put(local, applied(files, work), applied(files, work, later))
    if world.random.random() < 0.4:
        local.git("commit", "-q", "--allow-empty", "-m", "staged work")
        head = index
    files = applied(files, later)
    if seed % 2:
        local("rollback")
        assert layers(local) == [expected(layer) for layer in (head, index, files)]
        local("preview")
    parent = local.head()
    assert local("finalize")["state"] == "delivered" and local.git("rev-parse", "HEAD^") == parent
    assert layers(local) == [expected(applied(layer, work)) for layer in (head, index, files)]
