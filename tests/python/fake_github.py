"""GitHub, as far as the workflows use it. All its state is in the folder that FAKE_GITHUB names.

`serve` answers for the API and the releases on loopback. Any other argument is the name of one of GitHub's own
actions, whose inputs are in WITH as JSON.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ROOT = Path(os.environ["FAKE_GITHUB"])
ARTIFACTS, CACHES = ROOT / "artifacts", ROOT / "caches"


def checkout(inputs):
    assert inputs["persist-credentials"] == "false"
    source = ROOT / "repositories" / (inputs["repository"] or "author/engine")
    subprocess.run(["git", "clone", "--quiet", source, inputs["path"]], check=True)


def upload_artifact(inputs):
    source, target = Path(inputs["path"]), ARTIFACTS / inputs["name"]
    if inputs["overwrite"] == "true":
        shutil.rmtree(target, ignore_errors=True)
    # As on GitHub, a name can be used once, and modes, links and empty folders are lost.
    assert not target.exists()
    top = source if source.is_dir() else source.parent
    for file in source.rglob("*") if source.is_dir() else [source]:
        name = file.relative_to(top)
        hidden = any(part.startswith(".") for part in name.parts)
        if file.is_file() and (inputs["include-hidden-files"] == "true" or not hidden):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target / name)
    with open(os.environ["GITHUB_OUTPUT"], "a") as output:
        print("artifact-id=77", file=output)


def download_artifact(inputs):
    if inputs["pattern"]:
        assert inputs["merge-multiple"] == "true"
        found = [a for a in ARTIFACTS.glob("*") if fnmatch(a.name, inputs["pattern"])]
    else:
        found = [ARTIFACTS / inputs["name"]]
    for artifact in found:
        shutil.copytree(artifact, inputs["path"], dirs_exist_ok=True)


def cache_save(inputs):
    # An entry never changes, and belongs to the path that it was saved from.
    entry = CACHES / inputs["key"]
    entry.mkdir(parents=True)
    shutil.copytree(inputs["path"], entry / Path(inputs["path"]).name)


def cache_restore(inputs):
    prefix = inputs["restore-keys"] or inputs["key"]
    entries = CACHES.glob(f"{prefix}*/{Path(inputs['path']).name}")
    if newest := max(entries, key=lambda e: e.parent.stat().st_mtime_ns, default=None):
        shutil.copytree(newest, inputs["path"], dirs_exist_ok=True)


class Server(BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_GET(self):
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        token = self.headers["Authorization"]
        if url.path.startswith("/OWNER/REPOSITORY/releases/download/"):
            file = ROOT / "release" / Path(url.path).name
            return (
                self.answer(200, file.read_bytes())
                if file.exists()
                else self.answer(404)
            )
        if url.path == "/storage":
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w") as archive:
                for file in (ARTIFACTS / "gate-comment").iterdir():
                    archive.write(file, file.name)
            return self.answer(400 if token else 200, packed.getvalue())
        if not token:
            return self.answer(401)

        path = url.path.removeprefix("/api/repos/author/engine/")
        if found := re.fullmatch(r"pulls/(\d+)", path):
            return self.answer(200, (ROOT / f"pull-{found[1]}.json").read_bytes())
        if path == "issues/7/comments":
            size, page = int(query["per_page"]), int(query["page"])
            return self.answer(200, self.comments()[(page - 1) * size : page * size])
        if re.fullmatch(r"actions/runs/\d+/artifacts", path):
            listed = {"id": 5, "created_at": "", "size_in_bytes": 500}
            exists = (ARTIFACTS / query["name"]).exists()
            return self.answer(200, {"artifacts": [listed] if exists else []})
        if path == "actions/artifacts/5/zip":
            return self.answer(302, Location="/storage")
        return self.answer(404)

    def comments(self):
        return json.loads((ROOT / "comments.json").read_text())

    def write_comment(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        with open(ROOT / "writes", "a") as log:
            print(self.command, json.dumps(body), file=log)
        if self.headers["Authorization"] != "Bearer writer":
            return self.answer(403)
        path = self.path.removeprefix("/api/repos/author/engine/issues/")
        comments = self.comments()
        if (self.command, path) == ("POST", "7/comments"):
            user = {"login": "github-actions[bot]"}
            comments.append({"id": len(comments) + 1, "user": user, "body": body})
        else:
            comments[int(path.removeprefix("comments/")) - 1]["body"] = body
        (ROOT / "comments.json").write_text(json.dumps(comments))
        return self.answer(200, {})

    do_POST = do_PATCH = write_comment


if sys.argv[1] == "serve":
    server = HTTPServer(("127.0.0.1", 0), Server)
    print(server.server_port, flush=True)
    server.serve_forever()
else:
    globals()[re.sub("[-/]", "_", sys.argv[1])](json.loads(os.environ["WITH"]))
