"""Undo under faults, and under random turns and edits. DSHC_FULL_SWEEP=1 tries every write step,
and many more seeds."""

import os
import random
import shlex
import shutil
import subprocess

import pytest
from checkouts import do_unrelated_work, edited
from test_worktree_faults import Sweep
from turns import bash, write

SEEDS = range(300 if os.environ.get("DSHC_FULL_SWEEP") else 8)
REGIONS = 4


class UndoSweep(Sweep):
    group = []


@pytest.mark.parametrize("command", ["undo", "redo"])
def test_the_files_are_as_before_or_as_after(agent, local, dshc, command):
    do_unrelated_work(local)
    agent.turn(
        bash("sed -i 's/line 3$/task/' a.txt; rm -r dir; echo file >dir; git commit -qm x a.txt"),
        bash("mkdir -p new/deep; touch new/deep/n; ln -s a.txt link; chmod 700 c.txt"),
    )
    local.write({"a.txt": edited(l3="task", l20="mine")})
    if command == "redo":
        agent("undo")
    before, sweep = local.image(), UndoSweep(local, [command])
    faults = sweep.faults()
    after = local.image()
    assert before["files"] != after["files"] and before["head"] != after["head"]
    for fault in faults:
        done = sweep.run(fault)
        sweep.clear_locks(fault)
        where = fault, done.stderr, dshc("diff").stderr
        assert local.image() in ([before, after] if done.returncode else [after]), where
        assert not (local / ".git/index.lock").exists(), where
        if local.image() == before:
            agent(command)
            assert local.image() == after, where
        assert agent("redo" if command == "undo" else "undo")["conversation"], where
        assert local.image() == before, where


class World:
    """The agent changes files in a/, and even regions of the shared ones; the user has the rest.

    So what the space should hold follows from replaying, in a second folder, every edit of the
    user's and those of the agent's that stand.
    """

    def __init__(self, seed, space):
        self.random, self.space = random.Random(seed), space
        self.replay = type(space)(space.dshc, space.dshc.root / "replay")
        regions = "".join(f"region {n}\n" + "filler\n" * 4 for n in range(REGIONS))
        self.start = {
            "a/keep": "",
            "u/keep": "",
            "one": regions,
            "two": regions.replace("\n", "\r\n"),
        }
        self.history = []  # of (turn, script), where the user's turn is None
        space.write(self.start)

    def script(self, who):
        choose, word = self.random.choice, f"{self.random.getrandbits(32):x}"
        path, other = (f"{who}/{choose(['x', 'y', 'x/z', 'x/z/w', 'é *'])}" for _ in range(2))
        path, other, region = shlex.quote(path), shlex.quote(other), choose([0, 2]) + (who == "u")
        return choose(
            [
                f"sed -i '/^region {region}/a {word}' {choose(['one', 'two'])}",
                f"sed -i '/^region {region}/a {word}' one",
                f"echo {word} >>{path}",
                f"echo {word} >{path}",
                f"mkdir -p {path}; printf '\\0{word}' >{other}",
                f"rm -rf {path}",
                f"mv -T {path} {other}",
                f"rm -rf {path}; ln -s /nowhere/{word} {path}",
                f"chmod {choose(['700', '755', '750'])} {path}",
            ]
        )

    def user_edits(self):
        self.history.append((None, self.script("u")))
        self.run(self.history[-1][1], self.space)

    def reply(self, turn):
        if self.random.random() < 0.25:
            path = f"a/tool/{len(self.history)}"
            self.history.append((turn, f"mkdir -p a/tool; printf new >{path}"))
            return write(path, "new")
        self.history.append((turn, f"{self.script('a')}; {self.script('a')}"))
        return bash(self.history[-1][1])

    def run(self, script, folder):
        subprocess.run(["bash", "-c", script], cwd=folder.path, capture_output=True)

    def expected(self, undone):
        shutil.rmtree(self.replay.path, ignore_errors=True)
        standing = (script for turn, script in self.history if turn not in undone)
        self.run("\n".join(standing), self.replay.write(self.start))
        return self.replay.files()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_turns_edits_undos_and_redos(agent, empty, seed):
    world, undone, redoable = World(seed, empty), set(), []
    chance = world.random
    for _ in range(14):
        standing = [turn for turn in range(1, agent.turns + 1) if turn not in undone]
        move = chance.choice(
            ["turn", "turn", "edit"] + ["undo"] * 2 * bool(standing) + redoable[:1]
        )
        if move == "turn":
            turn, redoable = agent.turns + 1, []
            agent.turn(world.reply(turn), lambda request: world.user_edits() or world.reply(turn))
        elif move == "edit":
            world.user_edits()
        elif move == "undo":
            first = chance.choice([standing[-1], chance.choice(standing)])
            done = agent("undo", *([] if first == standing[-1] else ["--turn", first]))
            assert (done["prompt"], done["not_restored"]) == (f"task {first}", [])
            redoable.append({turn for turn in standing if turn >= first})
            undone |= redoable[-1]
        else:
            agent("redo")
            undone -= redoable.pop()
        assert empty.files() == world.expected(undone), (move, world.history)
    seen = agent.sees()
    assert {n for n in range(1, agent.turns) if f"answer {n}\n" not in seen} == undone
