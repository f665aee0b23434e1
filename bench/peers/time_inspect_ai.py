"""Has Inspect AI ask, score and log zero-shot multiple-choice questions, without its display."""

import json
import os
import sys
import time
from importlib.metadata import version
from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.model import get_model
from inspect_ai.scorer import choice
from inspect_ai.solver import multiple_choice

CONNECTIONS = 32


def sample(record: dict[str, Any]) -> Any:
    options = list(record["options"].values())
    return Sample(
        input=record["question"], choices=options, target=record["answer_idx"]
    )


def measure(job: dict[str, Any]) -> dict[str, Any]:
    dataset = json_dataset(job["test"], sample)
    task = inspect_ai.Task(dataset=dataset, solver=multiple_choice(), scorer=choice())
    model = get_model("openai-api/local/instant", base_url=job["url"], api_key="none")
    start = time.perf_counter()
    [log] = inspect_ai.eval(
        task, model, max_connections=CONNECTIONS, display="none", log_dir=job["logs"]
    )
    return {
        "seconds": time.perf_counter() - start,
        "setting": f"{version('inspect_ai')}, {CONNECTIONS} connections",
        "scores": [[log.results.scores[0].metrics["accuracy"].value]],
    }


if __name__ == "__main__":
    print(json.dumps(measure(json.load(sys.stdin))), flush=True)
    # The clock runs until this process ends, and Python's clean-up is not Inspect's work.
    os._exit(0)
