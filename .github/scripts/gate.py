"""The steps of gate.yml and gate-wave.yml: `gate.py identify|prepare|shard|merge|verdict`.

Two things pass from job to job. The state is a job's output, and tells the next job what to do. The run folder holds the
games, with a record of how far the test has come. It is both an artifact and a cache entry: "Re-run all jobs" deletes
artifacts, and a cache entry can be evicted at any time.
"""

import hashlib
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from comment import Json, markdown, shortened

WAVES = 10
# GitHub's limit on a matrix.
MOST_SHARDS = 256
# The time to start a wave's jobs and to merge their games.
OVERHEAD_SECONDS = 90
SHORTEST_WAVE_SECONDS = 30
# With the allowance for a shard's own build, a wave stays within GitHub's six hours a job.
LONGEST_WAVE_SECONDS = 5 * 3600
BUILD_MINUTES = 30
# The exit codes for passed, failed and undecided, each with its status.
ANSWERS = {0: "passed", 1: "failed", 3: "undecided"}

PROGRAM = Path(__file__).resolve().with_name("runner")
ENGINE, RUN, CACHED, PARTS = map(Path, ["engine", "run", "cached", "parts"])


class Refusal(Exception):
    """A mistake in the inputs or the event, worded for the workflow's author."""


@dataclass
class Record:
    """How far the test in a run folder has come."""

    FILE = "workflow.json"

    # Runner's last exit code, and what it printed.
    code: int = 3
    text: str = ""
    # The length that runner advises for another wave. None once more games can change nothing.
    advice: float | None = None
    merged: list[str] = field(default_factory=list)

    @staticmethod
    def read(folder: Path) -> "Record | None":
        path = folder / Record.FILE
        return Record(**json.loads(path.read_bytes())) if path.exists() else None

    def progress(self) -> tuple[bool, int]:
        return self.advice is None, len(self.merged)

    def take(self, code: int, text: str) -> None:
        """Takes in an answer of runner. An error changes nothing about what is left to play."""
        self.code, self.text = code, text
        if code in (0, 1):
            self.advice = None
        elif code == 3:
            wave = json.loads((RUN / "summary.json").read_bytes()).get("next_wave")
            self.advice = wave["seconds"] if wave else None

    def is_error(self) -> bool:
        return self.code not in ANSWERS


def output(name: str, value: str) -> None:
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.write(f"{name}={value}\n")


def event() -> Json:
    return dict(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()))


def attempt() -> str:
    return f"{os.environ['GITHUB_RUN_ID']}-{os.environ['GITHUB_RUN_ATTEMPT']}"


def program() -> Path:
    # Artifacts lose their file modes.
    PROGRAM.chmod(0o755)
    return PROGRAM


def runner(*arguments: str, folder: Path = Path()) -> tuple[int, str]:
    """Runs runner with its output in the log. Gives its exit code, and its result block or else its error."""
    # The verdict writes the one summary, and a build has no business with this job's outputs.
    private = ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")
    variables = {name: value for name, value in os.environ.items() if name not in private}
    with tempfile.TemporaryFile("w+", errors="replace") as block:
        with subprocess.Popen(
            [program(), *arguments],
            cwd=folder,
            env=variables,
            stdout=block,
            stderr=subprocess.PIPE,
            errors="replace",
        ) as process:
            said = []
            for line in process.stderr or []:
                print(line, end="", file=sys.stderr, flush=True)
                said.append(line)
        block.seek(0)
        lines = block.readlines()
    print("".join(lines), end="", flush=True)
    if process.returncode not in ANSWERS:
        lines += said[-40:]
    # Annotations are for the log.
    return process.returncode, shortened("".join(line for line in lines if not line.startswith("::")))


def revision(name: str) -> str | None:
    command = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", name]
    found = subprocess.run(command, cwd=ENGINE, capture_output=True, text=True, check=False)
    return found.stdout.strip() if found.returncode == 0 else None


def base_commit(inputs: Json) -> str:
    happened = event()
    if os.environ["GITHUB_EVENT_NAME"] == "pull_request_target":
        raise Refusal("pull_request_target checks out the base and not the change; use pull_request")
    if inputs.get("base"):
        base = inputs["base"]
    elif pull := happened.get("pull_request"):
        # The event's base can be older than the one that GitHub merged the pull request into.
        base = "HEAD^1" if revision("HEAD^2") == pull["head"]["sha"] else pull["base"]["sha"]
    else:
        base = happened.get("merge_group", {}).get("base_sha") or happened.get("before", "")
        if not base.strip("0"):
            raise Refusal("This event has no earlier commit; set the input base")
    commit = revision(f"{base}^{{commit}}") or revision(f"origin/{base}^{{commit}}")
    if not commit:
        raise Refusal(f"The repository has no revision {base!r}; set the input base")
    return commit


def gate_flags(inputs: Json) -> list[str]:
    names = ["sprt", "preset", "tc", "nodes", "games", "config", "build", "bin"]
    given = {name: str(inputs[name]) for name in names if inputs.get(name)}
    # A candidate that plays the same moves would pass whatever the bounds are, though it gains nothing.
    lower = re.match(r"\s*([-+]?\d*\.?\d+)\s*,", given.get("sprt", ""))
    if lower and float(lower[1]) >= 0:
        given["identical-pairs"] = "0"
    return [f"--{name}={value}" for name, value in given.items()]


def first_state(inputs: Json) -> Json:
    if not re.fullmatch(r"\w+", inputs["name"], re.ASCII):
        raise Refusal("name must be letters, digits and underscores")
    shards = str(inputs["shards"])
    if not (shards.isdecimal() and 1 <= int(shards) <= MOST_SHARDS):
        raise Refusal(f"shards must be a whole number from 1 to {MOST_SHARDS}")
    limit = re.fullmatch(r"(\d*\.?\d+)([smh])", inputs["max-time"])
    if not limit or not float(limit[1]):
        raise Refusal("max-time must be a time such as 90s, 45m or 2h")
    return {
        "name": inputs["name"],
        "runs_on": inputs["runs-on"],
        "shards": list(range(1, int(shards) + 1)),
        "budget": float(limit[1]) * {"s": 1, "m": 60, "h": 3600}[limit[2]],
        "wave": 0,
    }


def identify() -> int:
    """Names the test by all that decides its games. The shards and the time are free to change."""
    inputs = json.loads(os.environ["INPUTS"])
    name = first_state(inputs)["name"]
    trees = [revision(f"{commit}^{{tree}}") for commit in (base_commit(inputs), "HEAD")]
    version = subprocess.check_output([program(), "--version"], text=True)
    test = json.dumps([trees, gate_flags(inputs), version])
    output("key", f"runner-{name}-{hashlib.sha256(test.encode()).hexdigest()}-")
    return 0


def furthest_record() -> Record | None:
    """Leaves in RUN whichever of the artifact and the cache entry has come further."""
    own, cached = Record.read(RUN), Record.read(CACHED)
    if cached and (not own or cached.progress() > own.progress()):
        print("Going on from the games that an earlier run played on these two trees")
        shutil.rmtree(RUN, ignore_errors=True)
        CACHED.rename(RUN)
        own = cached
    # An error is tried again. It left the run as it was, in need of games.
    if own and own.is_error():
        own.code, own.text = 3, ""
    return own


def next_seconds(state: Json, advice: float) -> int | None:
    """The length of the next wave, or None if there is no room for one."""
    # Each attempt has the whole time, and plays at least one wave, however long the builds took.
    fresh = state.get("attempt") != attempt()
    if fresh:
        started = float(os.environ.get("STARTED") or time.time())
        state.update(attempt=attempt(), deadline=started + state["budget"])
    left = state["deadline"] - time.time() - OVERHEAD_SECONDS
    if state["wave"] == WAVES or (left < SHORTEST_WAVE_SECONDS and not fresh):
        return None
    left = max(left, min(SHORTEST_WAVE_SECONDS, state["budget"]))
    is_last = state["wave"] + 1 == WAVES or left - advice < OVERHEAD_SECONDS + SHORTEST_WAVE_SECONDS
    return math.ceil(min(left if is_last and not fresh else min(advice, left), LONGEST_WAVE_SECONDS))


def hand_on(state: Json, record: Record) -> int:
    """Plans another wave or ends the test, and leaves the run folder ready to be saved."""
    seconds = None
    if record.advice is not None and not record.is_error():
        seconds = next_seconds(state, record.advice)
        if seconds is None:
            advice = record.advice
            record.take(*runner("merge", str(RUN), "--last"))
            if record.code == 3:
                record.advice = advice
    (RUN / Record.FILE).write_text(json.dumps(asdict(record)), encoding="utf-8")
    shutil.rmtree(CACHED, ignore_errors=True)
    shutil.copytree(RUN, CACHED)
    output("save", f"{state['key']}{attempt()}-{state['wave']}")

    state["text"] = record.text
    if seconds:
        state.update(status="playing", wave=state["wave"] + 1, seconds=seconds)
        state["timeout_minutes"] = math.ceil(seconds / 60) + BUILD_MINUTES
        output("state", json.dumps(state))
        return 0
    state["status"] = ANSWERS.get(record.code, "error")
    output("state", json.dumps(state))
    # While more games could decide, this job fails too, so that "Re-run failed jobs" goes on from here.
    return int(record.advice is not None)


def prepare() -> int:
    inputs = json.loads(os.environ["INPUTS"])
    state = first_state(inputs) | {"key": os.environ["KEY"]}
    record = furthest_record()
    if not record:
        flags = [f"--base={base_commit(inputs)}", *gate_flags(inputs), f"--out={RUN.resolve()}"]
        record = Record()
        record.take(*runner("gate", "--prepare", *flags, folder=ENGINE))
        if record.is_error():
            raise Refusal(record.text)
    return hand_on(state, record)


def shard() -> int:
    state, number = json.loads(os.environ["STATE"]), os.environ["SHARD"]
    record = Record.read(RUN)
    if record and record.advice is None:
        print("The test has already ended")
        return 0
    PARTS.mkdir()
    part = PARTS / f"part-{attempt()}-{state['wave']}-{number}"
    share = f"{number}/{len(state['shards'])}"
    flags = [f"--out={part}", f"--max-time={state['seconds']}s"]
    # In place of this process, so that the signal of a cancelled job reaches runner.
    os.execv(program(), ["runner", "shard", str(RUN), share, *flags])


def merge() -> int:
    state, record = json.loads(os.environ["STATE"]), furthest_record()
    if not record:
        raise Refusal("Neither the artifacts nor the cache have the run any more; re-run all jobs")
    parts = [part for part in sorted(PARTS.glob("*")) if part.name not in record.merged]
    while parts and record.advice is not None:
        code, text = runner("merge", str(RUN), *map(str, parts))
        refused = [part for part in parts if code == 2 and re.search(rf"{re.escape(part.name)}\b", text)]
        if not refused:
            record.take(code, text)
            # 4 is the answer to parts that hold only failures. After any other error, a re-run tries them again.
            if code in (*ANSWERS, 4):
                record.merged += [part.name for part in parts]
            break
        for part in refused:
            print(f"::warning title=runner gate::{part.name} was refused, and is left out")
            parts.remove(part)
    return hand_on(state, record)


def verdict() -> int:
    jobs = json.loads(os.environ["NEEDS"])
    order = ["prepare", *(f"wave-{number}" for number in range(1, WAVES + 1))]
    unfinished = {"status": "error", "text": "The workflow was cancelled, or one of its jobs failed."}
    outputs = (jobs[name]["outputs"].get("state") for name in order)
    states = (json.loads(text) if text else unfinished for text in outputs)
    state: Json = next((state for state in states if state["status"] != "playing"), unfinished)
    state = {
        "status": state["status"],
        "text": state["text"],
        "report": int(os.environ["REPORT"] or 0),
        "pull": event().get("pull_request", {}).get("number", 0),
    }
    Path("state.json").write_text(json.dumps(state), encoding="utf-8")
    output("state", json.dumps(state))
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(markdown(os.environ["NAME"], state, int(os.environ["GITHUB_RUN_ID"])))
    print(f"The gate's result: {state['status']}")
    return int(state["status"] != "passed")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (identify, prepare, shard, merge, verdict)}
    try:
        sys.exit(steps[sys.argv[1]]())
    except Refusal as refusal:
        output("state", json.dumps({"status": "error", "text": str(refusal)}))
        sys.exit(f"error: {json.dumps(str(refusal))}")
