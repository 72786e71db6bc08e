"""PyTorch models: those trained here, and those from a file."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from probeyard_bridge import BadInput
from safetensors.torch import load_file
from table import Array, Table
from torch import Tensor, nn
from victim import Model

Forward = Callable[[Tensor], Tensor]

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "gelu": nn.GELU}
HIDDEN_UNITS = 64
BATCH_ROWS = 128


def network(x: Array, y: Array, table: Table, seed: int, epochs: int, weight_decay: float) -> Model:
    """Two hidden layers on standardised features."""
    torch.manual_seed(seed)
    varies = np.ptp(x, axis=0) > 0  # Rounding can give a constant feature a tiny deviation, which is no scale.
    mean, spread = torch.tensor(x.mean(axis=0)), torch.tensor(np.where(varies, x.std(axis=0), 1))
    layers = nn.Sequential(
        *(nn.Linear(x.shape[1], HIDDEN_UNITS), nn.ReLU()),
        *(nn.Linear(HIDDEN_UNITS, HIDDEN_UNITS), nn.ReLU()),
        nn.Linear(HIDDEN_UNITS, len(table.classes)),
    )

    def forward(rows: Tensor) -> Tensor:
        logits: Tensor = layers(((rows - mean) / spread).float())
        return logits

    optimiser = torch.optim.Adam(layers.parameters(), lr=0.005, weight_decay=weight_decay)
    rows, labels = torch.tensor(x), torch.tensor(y)
    for _ in range(epochs):
        for batch in torch.chunk(torch.randperm(len(x)), -(-len(x) // BATCH_ROWS)):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(forward(rows[batch]), labels[batch]))
            optimiser.step()
    model = wrapped(forward)
    model.retrain = lambda x, y: network(x, y, table, seed, epochs, weight_decay)
    return model


def wrapped(logits_of: Forward) -> Model:
    def predict(x: Array) -> Array:
        with torch.no_grad():
            return logits_of(torch.tensor(x)).double().softmax(dim=1).numpy()

    def gradient(x: Array, y: Array) -> Array:
        # The margin between logits still has a slope where the softmax has saturated.
        rows, labels = torch.tensor(x, requires_grad=True), torch.tensor(y)[:, None]
        logits = logits_of(rows)
        margin = logits.scatter(1, labels, -torch.inf).amax(dim=1) - logits.gather(1, labels)[:, 0]
        return torch.autograd.grad(margin.sum(), rows)[0].numpy()

    return Model(predict, gradient)


def from_file(path: Path, table: Table, format: str, activation: str = "relu") -> Model:
    module = from_weights(path, activation) if format == "safetensors" else from_pickle(path, format)
    dtype = next((weights.dtype for weights in module.parameters()), torch.float32)

    def scores_of(rows: Tensor) -> Tensor:
        scores: Tensor = module(rows.to(dtype)).reshape(len(rows), -1).double()
        return scores

    with torch.no_grad():
        seen = scores_of(torch.tensor(table.raw(table.x[:1000])))
    if max(seen.shape[1], 2) != len(table.classes):
        raise BadInput(f"it gives {seen.shape[1]} scores for a row, and the table has {len(table.classes)} classes.")
    single = seen.shape[1] == 1
    are_probabilities = 0 <= seen.min() <= seen.max() <= 1 and (single or (seen.sum(dim=1) - 1).abs().max() < 1e-2)

    def logits_of(rows: Tensor) -> Tensor:
        scores = scores_of(rows)
        if single:  # The score of the second class.
            scores = torch.cat([1 - scores if are_probabilities else torch.zeros_like(scores), scores], dim=1)
        return (scores + 1e-30).log() if are_probabilities else scores

    return wrapped(logits_of)


def from_pickle(path: Path, format: str) -> Any:
    with path.open("rb") as file:
        if format == "torch_export":
            return torch.export.load(file).module()
        module = torch.load(file, map_location="cpu", weights_only=False)
    if not isinstance(module, nn.Module):
        raise BadInput(f"it holds a {type(module).__name__}, not a module. Save it with torch.export.save, as .pt2.")
    return module.eval()


def from_weights(path: Path, activation: str) -> nn.Module:
    """A stack of linear layers, in the order of the numbers in their names, with one activation between them."""
    tensors = load_file(path)
    names = [key.removesuffix("weight") for key, value in tensors.items() if key.endswith("weight") and value.ndim == 2]
    if other := sorted(tensors.keys() - {name + part for name in names for part in ("weight", "bias")}):
        raise BadInput(f"{other[0]!r} is no part of a linear layer. Save other architectures as .pt2.")
    numbers = {name: tuple(int(digits) for digits in re.findall(r"\d+", name)) for name in names}
    if len(names) != 1 and (len(set(numbers.values())) < max(len(names), 1) or not all(numbers.values())):
        raise BadInput(f"the names of its layers, {names}, do not give their order. Number them, or save it as .pt2.")

    layers: list[nn.Module] = []
    for name in sorted(names, key=lambda name: numbers[name]):
        own = {part: tensors[name + part] for part in ("weight", "bias") if name + part in tensors}
        layer = nn.Linear(own["weight"].shape[1], own["weight"].shape[0], bias="bias" in own)
        layer.load_state_dict(own)
        layers += [layer, ACTIVATIONS[activation]()]
    return nn.Sequential(*layers[:-1])
