"""A trained model as named arrays, which numpy saves without a pickle."""

from pathlib import Path

import numpy as np
import torch

from corefbench_systems.dmn.network import Network
from corefbench_systems.dmn.options import DMNOptions
from corefbench_systems.dmn.resolving import Model
from corefbench_systems.dmn.training import device_of

FILE = "dmn.npz"


def save(model: Model, folder: Path) -> None:
    weights = {name: tensor.cpu().numpy() for name, tensor in model.network.state_dict().items()}
    thresholds = np.array([model.gold_threshold, model.predicted_threshold])
    np.savez(folder / FILE, thresholds=thresholds, **weights)


def load(folder: Path, options: DMNOptions) -> Model:
    with np.load(folder / FILE, allow_pickle=False) as file:
        arrays = dict(file)
    thresholds = arrays.pop("thresholds").tolist()
    network = Network(options)
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return Model(network.to(device_of(options)).eval(), options.window, *thresholds)
