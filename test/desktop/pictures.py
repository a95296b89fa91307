"""Plays a small task in the window, and saves pictures of it. The README's is task-light.png.

usage: PYTHONPATH=test/e2e /usr/bin/python3 test/desktop/pictures.py FOLDER [dark]
"""

import sys
import tempfile
import time
from pathlib import Path

from checkouts import GIT_CONFIG, Local
from display import private_display
from harness import Dshc
from model_server import KEY, ModelServer, Reply, call
from PIL import ImageOps
from window import Window

FRAME = 5  # what GTK draws around a window where there is no compositor
RING = """#include "ring.h"

/* Returns false if the ring is full. */
bool ring_push(struct ring *ring, int value)
{
    if (ring->count > RING_SIZE)
        return false;
    ring->items[(ring->head + ring->count++) % RING_SIZE] = value;
    return true;
}
"""
CHECK = """check:
\t@grep -q 'count >= RING' src/ring.c && echo '12 passed, 0 failed' || \\
\t    { echo 'FAIL test_full: pushed 9 items into a ring of 8'; exit 1; }
"""
ANSWER = """The guard in `ring_push` was **off by one**, so a full ring overwrote its oldest item.

- A ring of 8 now refuses the ninth push.
- `ring_pop` needs no change. 环形缓冲区已满时不再覆盖旧数据。

```c
assert(!ring_push(&ring, 9)); /* full */
```
"""


def todos(*states):
    steps = "Reproduce the failure", "Fix the bound in ring_push", "Run the tests again"
    return "todo_write", {"todos": [{"content": s, "status": t} for s, t in zip(steps, states)]}


def play(dshc, model, save):
    Local(dshc, dshc.space).init({"src/ring.c": RING, "Makefile": CHECK})
    for title in "Explain the build", "给解析器补充单元测试", "Review the release notes":
        model.play("Done.")
        dshc("run", title)
    window = Window(dshc.start("desktop", stderr=None))
    save(window, "welcome")
    usage = {"prompt_tokens": 91_000, "completion_tokens": 212, "total_tokens": 91_212}
    edit = {"path": "src/ring.c", "old_text": "count > RING", "new_text": "count >= RING"}
    model.play(
        Reply(
            reasoning="The test names a full ring, so the bound is the first suspect.",
            calls=[("bash", {"command": "make -s check"}), ("read_file", {"path": "src/ring.c"})],
        ),
        Reply(calls=[("edit_file", edit)]),
        Reply(calls=[todos("completed", "completed", "in_progress")]),
        call("bash", command="make -s check"),
        Reply(ANSWER, usage=usage),
    )
    window.say("test_full fails. Find out why, and fix it.")
    window.click("Allow once")
    window.see("Allow edit_file?")
    save(window, "ask")
    window.click("Allow once")
    window.see("Allow bash?")
    window.click("Allow once")
    window.see("off by one")
    window.click("src/ring.c")
    save(window, "task")
    window.keys("ctrl+t")
    window.click("Terminal")
    window.fill("Message", "/mo")
    save(window, "dock")
    window.keys("ctrl+t", "ctrl+comma")
    save(window, "settings")
    window.keys("Escape")
    window.resize(520, 760)
    window.fill("Message", "")
    save(window, "narrow")


def main(folder, style="light"):
    def save(window, name):
        time.sleep(2)
        ImageOps.crop(window.picture(), FRAME).save(
            Path(folder, f"{name}-{style}.png"), optimize=True
        )

    with tempfile.TemporaryDirectory() as root, private_display(
        Path(root)
    ) as shared, ModelServer() as model:
        dshc = Dshc(Path(root))
        dshc.space = dshc.user_home / "ring"
        dshc.write(dshc.user_home / ".gitconfig", GIT_CONFIG)
        dshc.write(
            dshc.user_home / ".config/gtk-4.0/settings.ini",
            "[Settings]\ngtk-font-name=Cantarell 11\n",
        )
        dshc.env.update(shared, DEEPSEEK_BASE_URL=model.url, DEEPSEEK_API_KEY=KEY)
        dshc.env["ADW_DEBUG_COLOR_SCHEME"] = f"prefer-{style}"
        try:
            play(dshc, model, save)
        finally:
            dshc.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
