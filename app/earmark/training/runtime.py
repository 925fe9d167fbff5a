"""Torch, set up so that a seed decides the result."""

import torch

from earmark.errors import InputError


def start_torch(seed: int, device: str = "cpu") -> torch.device:
    """Seed torch and pin it to one thread, since sums differ with the number of threads."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    if device not in ("cpu", "cuda"):
        raise InputError(f"Unknown device {device!r}. Choose cpu or cuda.")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: this PyTorch build finds no CUDA device.")
    return torch.device(device)
