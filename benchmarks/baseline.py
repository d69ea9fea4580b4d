"""The same models through sentence-transformers and transformers in fp32, for benchmarks.speed to compare with.

It runs in an environment of its own, because the project doesn't install PyTorch. JSON in, JSON out.
"""

import json
import sys
import time

import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 32


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(1)
    batch = job.get("batch", BATCH)
    encoder = SentenceTransformer(job["encoder"]["repository"], revision=job["encoder"]["revision"], device="cpu")
    repository = job["entailment"]["repository"]
    revision = job["entailment"]["revision"]
    tokenizer = AutoTokenizer.from_pretrained(repository, revision=revision)
    classifier = AutoModelForSequenceClassification.from_pretrained(repository, revision=revision, dtype=torch.float32)

    start = time.process_time()
    vectors = encoder.encode(job["texts"], batch_size=BATCH, normalize_embeddings=True)
    encoded = time.process_time()
    probabilities = []
    with torch.inference_mode():
        for first in range(0, len(job["pairs"]), batch):
            premises, hypotheses = map(list, zip(*job["pairs"][first : first + batch], strict=True))
            inputs = tokenizer(premises, hypotheses, padding=True, return_tensors="pt")
            probabilities += classifier(**inputs).logits.softmax(-1).tolist()
    seconds = [encoded - start, time.process_time() - encoded]
    json.dump({"seconds": seconds, "vectors": vectors.tolist(), "probabilities": probabilities}, sys.stdout)


if __name__ == "__main__":
    main()
