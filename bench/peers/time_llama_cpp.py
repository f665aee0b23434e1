"""Times llama.cpp's server at its best: a prefix is computed once and copied to the other slots."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HOME = Path(os.environ.get("MEDLADDER_CACHE", "")) / "llama.cpp"
SERVER = HOME / "build/bin/llama-server"
SLOT_TOKENS = 2560
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(url: str, body: dict[str, Any] | None = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with DIRECT.open(request) as response:
        return json.load(response)


def wait_for(server: "subprocess.Popen[bytes]", url: str) -> None:
    while server.poll() is None:
        try:
            call(f"{url}/health")
            return
        except urllib.error.URLError:
            time.sleep(0.1)
    sys.exit("llama-server stopped while starting")


def answer(url: str, question: list[dict[str, Any]], job: dict[str, Any]) -> None:
    shared = job["work"]["shared_tokens"]
    prefix = {"prompt": question[0]["tokens"][:shared], "n_predict": 0, "id_slot": 0}
    call(f"{url}/completion", prefix)
    call(f"{url}/slots/0?action=save", {"filename": "prefix"})
    for slot in range(1, len(question)):
        call(f"{url}/slots/{slot}?action=restore", {"filename": "prefix"})

    def vote(slot: int) -> None:
        prompt = question[slot]
        request = {
            "prompt": prompt["tokens"],
            "n_predict": prompt["reply_tokens"],
            "id_slot": slot,
            "seed": slot,
            "ignore_eos": True,
            "samplers": ["top_k", "temperature", "top_p"],
        }
        timings = call(f"{url}/completion", request | job["sampling"])["timings"]
        assert timings["predicted_n"] == prompt["reply_tokens"], timings
        assert timings["prompt_n"] <= len(prompt["tokens"]) - shared + 1, timings

    with ThreadPoolExecutor(len(question)) as pool:
        list(pool.map(vote, range(len(question))))


def measure(job: dict[str, Any], scratch: str) -> dict[str, Any]:
    if not SERVER.exists():
        return {"skipped": "not installed; ./run bench install-peers does that"}
    if job["random_weights"] or job["device"] != "cpu":
        return {"skipped": "it is timed only on a CPU, with real weights"}
    model = f"{scratch}/model.gguf"
    convert = [
        sys.executable,
        str(HOME / "source/convert_hf_to_gguf.py"),
        job["folder"],
    ]
    subprocess.run(
        [*convert, "--outtype", job["precision"], "--outfile", model], check=True
    )

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    questions = job["work"]["questions"]
    slots, threads = len(questions[0]), len(os.sched_getaffinity(0))
    setting = f"-t {threads} -np {slots} -no-kvu -c {slots * SLOT_TOKENS} -fa on --cache-ram 0"
    command = [
        str(SERVER),
        "-m",
        model,
        "--port",
        str(port),
        "--slot-save-path",
        scratch,
    ]
    with subprocess.Popen([*command, *setting.split()], stdout=sys.stderr) as server:
        try:
            wait_for(server, url)
            start = time.perf_counter()
            for question in questions:
                answer(url, question, job)
            return {"seconds": time.perf_counter() - start, "setting": setting}
        finally:
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(json.load(sys.stdin), scratch)))
