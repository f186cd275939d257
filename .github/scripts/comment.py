"""Writes or updates the gate's one comment on a pull request.

The state comes from jobs that ran the pull request's code, so every field of it is checked, and its text is only quoted.
"""

import io
import json
import os
import re
import sys
import zipfile
from itertools import count
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

Json = dict[str, Any]

HEADINGS = {
    "playing": "still playing",
    "passed": "passed",
    "failed": "failed",
    "undecided": "no verdict",
    "error": "did not finish",
}
LONGEST_TEXT = 6000
LARGEST_ARTIFACT = 1 << 20
PAGE = 100


def shortened(text: str) -> str:
    half = LONGEST_TEXT // 2 - 3
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]}\n...\n{text[-half:]}"


def whole_number(state: Json, field: str) -> int:
    value = state.get(field, 0)
    if type(value) is not int or value < 0:
        raise ValueError(f"the result's {field} is not a whole number")
    return value


def markdown(name: str, state: Json, run_id: int) -> str:
    status, text = state.get("status", "error"), state.get("text", "")
    if not (isinstance(status, str) and status in HEADINGS and isinstance(text, str)):
        raise ValueError("the result has no known status, or no text")
    paragraphs = [f"### runner {name}: {HEADINGS[status]}"]
    if text := shortened(text).strip("\n"):
        # A longer fence than any in the text, so that nothing in it becomes a link, an image or a mention.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        paragraphs.append(f"{fence}text\n{text}\n{fence}")
    repository = f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['GITHUB_REPOSITORY']}"
    run = f"{repository}/actions/runs/{run_id}"
    links = f"[Jobs and games]({run})"
    if report := whole_number(state, "report"):
        links = f"[Report]({run}/artifacts/{report}) · {links}"
    return "\n\n".join([*paragraphs, links]) + "\n"


def call(path: str, method: str = "GET", body: Json | None = None) -> bytes:
    repository = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}"
    data = None if body is None else json.dumps(body).encode()
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    request = Request(f"{repository}/{path}", data, headers, method=method)
    # An artifact is a redirect to another host, which must not see the token.
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN']}")
    with urlopen(request, timeout=60) as response:
        return bytes(response.read())


def state_left_by(run_id: int, name: str) -> Json | None:
    """Reads the run's artifact in memory, so that no file of it lands beside this script."""
    found = json.loads(call(f"actions/runs/{run_id}/artifacts?name={name}-comment"))
    if not found["artifacts"]:
        return None
    artifact = max(found["artifacts"], key=lambda artifact: artifact["created_at"])
    if artifact["size_in_bytes"] > LARGEST_ARTIFACT:
        raise ValueError("the result is too large")
    archive = zipfile.ZipFile(io.BytesIO(call(f"actions/artifacts/{artifact['id']}/zip")))
    with archive.open("state.json") as file:
        state = json.loads(file.read(LARGEST_ARTIFACT))
    if not isinstance(state, dict):
        raise TypeError("the result is not a JSON object")
    return state


def own_comment(pull: int, marker: str) -> int | None:
    for page in count(1):
        comments = json.loads(call(f"issues/{pull}/comments?per_page={PAGE}&page={page}"))
        for comment in comments:
            author = (comment["user"] or {}).get("login")
            if author == "github-actions[bot]" and comment["body"].startswith(marker):
                return int(comment["id"])
        if len(comments) < PAGE:
            break
    return None


def main() -> None:
    name = os.environ["NAME"]
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise ValueError("name must be letters, digits and underscores")
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    if run := event.get("workflow_run"):
        state = state_left_by(run["id"], name)
        if state is None:
            print(f"The run left no result of a gate named {name}")
            return
        run_id, pull = run["id"], whole_number(state, "pull")
        tested = (run["head_repository"]["id"], run["head_branch"], run["head_sha"])
    else:
        state = json.loads(os.environ["STATE"] or "{}")
        run_id, pull = int(os.environ["GITHUB_RUN_ID"]), event["pull_request"]["number"]
        head = event["pull_request"]["head"]
        tested = (head["repo"]["id"], head["ref"], head["sha"])

    head = json.loads(call(f"pulls/{pull}"))["head"]
    if ((head["repo"] or {}).get("id"), head["ref"]) != tested[:2]:
        raise ValueError(f"pull request {pull} does not belong to the run")
    if head["sha"] != tested[2]:
        print("The pull request has a newer commit, whose run will write the comment")
        return

    marker = f"<!-- runner {name} -->\n"
    body = {"body": f"{marker}{markdown(name, state, run_id)}\nFor commit {head['sha']}\n"}
    if comment := own_comment(pull, marker):
        call(f"issues/comments/{comment}", "PATCH", body)
    else:
        call(f"issues/{pull}/comments", "POST", body)


if __name__ == "__main__":
    try:
        main()
    except (KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile) as cause:
        sys.exit(f"error: no comment was written: {cause}")
