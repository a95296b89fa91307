#!/usr/bin/env python3
"""Counts the secrets that the DLP scanner finds in a model-labelled corpus of configuration.

usage: recall.py [--samples FILE] [--dshc PATH] [--gitleaks PATH] [--seed N] [--misses]

A secret counts as found when there is a finding on its line.
"""

import argparse
import base64
import json
import random
import re
import string
import subprocess
import uuid
from pathlib import Path

from common import DSHC, Bench, print_table, temporary_bench
from enterprise import run_gitleaks

SAMPLES = Path(__file__).parent / "recall" / "held-out.txt"
SLOT = re.compile(r"«(\+?)(\w+)(?::(\d+))?(?:\|([^»]*))?»")
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "base32": string.ascii_uppercase + "234567",
    "digits": "123456789",
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "lower": string.ascii_lowercase + string.digits,
    "symbols": ALNUM + "!#$%&()*+,-./:;<=>?@[]^_{|}~",
    "upper": string.ascii_uppercase,
    "urlsafe": ALNUM + "-_",
}
WORDS = (
    "autumn badger copper dragon falcon garden harbor island jupiter kitten lemon marble "
    "nimbus orange pepper quartz rocket summer tiger velvet walnut yellow"
).split()

Place = tuple[str, int]  # A sample's name and a line number.


def pick(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def plain_password(rng: random.Random) -> str:
    """One that needs no quoting, chosen by a person or by a generator."""
    one, two = rng.sample(WORDS, 2)
    return rng.choice(
        [
            f"{one}{rng.randrange(10, 1000)}",
            f"{one.title()}{rng.randrange(2015, 2027)}",
            f"{one.title()}{two.title()}{rng.randrange(100)}",
            f"{one}_{two}_{rng.randrange(100)}",
            f"{one}-{two}{rng.randrange(10)}",
            (one.title() + two).translate(str.maketrans("aeio", "4310")),
            one + two,
            pick(rng, ALNUM, 12),
            pick(rng, ALNUM, 16),
            pick(rng, ALNUM, 24),
        ]
    )


def any_password(rng: random.Random) -> str:
    one, two = rng.sample(WORDS, 2)
    return rng.choice(
        [
            plain_password(rng),
            plain_password(rng),
            f"{one.title()}{rng.randrange(2015, 2027)}!",
            f"{one.title()}@{rng.randrange(100, 1000)}",
            f"{one.title()}#{two}{rng.randrange(10)}".replace("a", "@").replace("s", "$"),
            pick(rng, ALNUM + "!@#$%^&*", 16),
            pick(rng, ALNUM + "!@#$%^&*()-_=+", 20),
        ]
    )


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def make_secret(rng: random.Random, kind: str, length: int) -> str:
    if kind in ALPHABETS:
        return pick(rng, ALPHABETS[kind], length)
    django = string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)"
    return {
        "password": any_password(rng),
        "word": plain_password(rng),
        "urlpassword": plain_password(rng) + rng.choice(["", "", "%21", "%40x"]),
        "phrase": rng.choice(" -").join(rng.sample(WORDS, 4)),
        "django": pick(rng, django, 50),
        "uuid": str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
        "base64": base64.b64encode(rng.randbytes(length)).decode(),
        "b64password": encoded(any_password(rng)),
        "b64login": encoded(f"deploy:{any_password(rng)}"),
        "b64url": encoded(f"postgres://app:{plain_password(rng)}@db:5432/app"),
    }[kind]


def write_corpus(samples: Path, folder: Path, seed: int) -> dict[Place, str]:
    """Writes each sample as a file, and returns the lines that hold a secret."""
    rng = random.Random(seed)

    def fill(slot: re.Match[str]) -> str:
        return (slot[4] or "") + make_secret(rng, slot[2], int(slot[3] or 0))

    secrets = {}
    for sample in samples.read_text(encoding="utf-8").split("\n=== ")[1:]:
        name, *lines = sample.splitlines()
        filled = [SLOT.sub(fill, line) for line in lines]
        for index, line in enumerate(lines):
            if any(not slot[1] for slot in SLOT.finditer(line)):
                secrets[name, index + 1] = filled[index]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(filled) + "\n")
    return secrets


def sample_name(path: str) -> str:
    return "/".join(Path(path).parts[-2:])


def found_by_dshc(bench: Bench, program: Path, files: list[Path]) -> set[Place]:
    argv: list[str | Path] = [program, "--profile", "enterprise", "policy", "scan", "--json"]
    done = subprocess.run([*argv, *files], env=bench.env, capture_output=True)
    return {(sample_name(f["file"]), f["line"]) for f in json.loads(done.stdout)["findings"]}


def found_by_gitleaks(program: Path, folder: Path) -> set[Place]:
    return {
        (sample_name(leak["File"]), line)
        for leak in run_gitleaks(program, folder)
        for line in range(leak["StartLine"], leak["EndLine"] + 1)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dshc", type=Path, default=DSHC, help="another build to measure")
    parser.add_argument("--gitleaks", type=Path, help="the program, to run beside dshc")
    parser.add_argument("--samples", type=Path, default=SAMPLES, help="another corpus")
    parser.add_argument("--seed", type=int, default=1, help="chooses the made-up secrets")
    parser.add_argument("--misses", action="store_true", help="list the lines that dshc missed")
    args = parser.parse_args()
    with temporary_bench() as bench:
        folder = bench.space / "corpus"
        secrets = write_corpus(args.samples, folder, args.seed)
        files = sorted({folder / name for name, _ in secrets})
        found = {"dshc": found_by_dshc(bench, args.dshc, files)}
        if args.gitleaks:
            found["gitleaks"] = found_by_gitleaks(args.gitleaks, folder)
    print(f"{len(secrets)} secrets in {len(files)} samples")
    hits = {scanner: len(places & secrets.keys()) for scanner, places in found.items()}
    rows = [(scanner, count, 100 * count / len(secrets)) for scanner, count in hits.items()]
    print_table(["Scanner", "Found", "%"], rows)
    if args.misses:
        for (name, line), text in secrets.items():
            if (name, line) not in found["dshc"]:
                print(f"{name}:{line}: {text.strip()}")


if __name__ == "__main__":
    main()
