"""Times transformers' generate, with a question's prompts in one batch."""

import json
import sys
import time
from typing import Any

import torch
import transformers


def measure(job: dict[str, Any]) -> dict[str, Any]:
    dtype = torch.float32 if job["precision"] == "f32" else torch.bfloat16
    models: Any = transformers.AutoModelForCausalLM
    if job["random_weights"]:
        config = transformers.AutoConfig.from_pretrained(job["folder"])
        with torch.device(job["device"]):
            model = models.from_config(config, dtype=dtype).eval()
    else:
        model = models.from_pretrained(job["folder"], dtype=dtype).to(job["device"])

    def generate(prompts: list[list[int]], count: int) -> None:
        ids = torch.tensor(prompts, device=job["device"])
        lengths = {"min_new_tokens": count, "max_new_tokens": count}
        mask = torch.ones_like(ids)
        model.generate(
            ids, attention_mask=mask, do_sample=True, **lengths, **job["sampling"]
        ).cpu()

    generate([[1, 2, 3]], 2)
    start = time.perf_counter()
    for question in job["work"]["questions"]:
        generate([prompt["tokens"] for prompt in question], question[0]["reply_tokens"])
    setting = f"{transformers.__version__}, {dtype}, one batch for each question"
    return {"seconds": time.perf_counter() - start, "setting": setting}


if __name__ == "__main__":
    print(json.dumps(measure(json.load(sys.stdin))))
