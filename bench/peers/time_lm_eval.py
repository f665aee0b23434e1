"""Times lm-eval's transformers backend on log-likelihoods, at the better of two batch sizes."""

import json
import sys
import time
from importlib.metadata import version
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM


def measure(job: dict[str, Any], batch_size: int) -> dict[str, Any]:
    dtype = "float32" if job["precision"] == "f32" else "bfloat16"
    model = HFLM(
        job["folder"], dtype=dtype, device=job["device"], batch_size=batch_size
    )
    questions = job["work"]["questions"]
    requests = [
        Instance("loglikelihood", {}, (question["context"], candidate), 0)
        for question in questions
        for candidate in question["candidates"]
    ]
    model.loglikelihood(requests[:1], disable_tqdm=True)
    start = time.perf_counter()
    results = iter(model.loglikelihood(requests, disable_tqdm=True))
    return {
        "seconds": time.perf_counter() - start,
        "setting": f"{version('lm_eval')}, {dtype}, batch size {batch_size}",
        "scores": [
            [next(results)[0] for _ in question["candidates"]] for question in questions
        ],
    }


if __name__ == "__main__":
    job = json.load(sys.stdin)
    timings = [measure(job, batch_size) for batch_size in (1, 8)]
    print(json.dumps(min(timings, key=lambda timing: timing["seconds"])))
