"""Where torch works."""

import os

import torch


def training_device() -> torch.device:
    """CUDA where there is one, set up so that a rerun gives the same numbers."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)
    return torch.device("cuda")
