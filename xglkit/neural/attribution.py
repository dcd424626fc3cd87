"""Attributions by gradients: one number for each token or flat input of a row."""

import numpy as np
import torch
from torch import Tensor

from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs
from xglkit.neural.network import Network, log_odds
from xglkit.neural.runtime import batches, differentiable

STEPS_AT_ONCE = 16


def gradient(network: Network, scores: Tensor, points: Tensor, trainable: bool = False) -> Tensor:
    """Return the gradient of each row's score at its points. A trainable one can go in a loss."""
    [found] = torch.autograd.grad(scores.sum(), points, create_graph=trainable, allow_unused=True)
    if found is None:
        raise InputError(
            f"No gradient reaches the input of {network.name}. Take out what detaches it, and "
            "if it has several nn.Embedding layers, call the one for words `embedding`."
        )
    return found


def by_input(network: Network, values: Tensor) -> Tensor:
    """Return values at the points as one for each flat input, or summed for each token."""
    return values.sum(dim=2) if network.reads_text else values.flatten(1)


def offsets(network: Network, points: Tensor) -> Tensor:
    """Return how far points lie from the baseline, which for a token is a vector of zeros."""
    return points if network.reads_text else points - network.reader.baseline.to(points)


def along_path(
    network: Network, row: Inputs, column: int, moved: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, float]:
    """Attribute a class's log-odds by the mean gradient between the baseline and one row.

    Parameters
    ----------
    network : Network
    row : input of one row
    column : int
        The class.
    moved : ndarray of bool
        The tokens or flat inputs that start from the baseline. The others stay as they are.
    shares : ndarray
        Where gradients are taken, from 0 at the baseline to 1 at the row.

    Returns
    -------
    attributions : ndarray
    rise : float
        Of the log-odds from the baseline to the row, which exact attributions add up to.
    """
    batch = network.batch(network.reader.read(row))
    with differentiable(), network.threads():
        end = network.points(batch).detach()
        shape = (1, -1, 1) if network.reads_text else end.shape
        offset = offsets(network, end) * torch.as_tensor(moved).to(end).reshape(shape)

        def scores(at: np.ndarray) -> tuple[Tensor, Tensor]:
            points = torch.cat([end - (1 - share) * offset for share in at]).requires_grad_()
            logits = network.logits(batch.repeat_interleave(len(at), dim=0), points)
            return log_odds(logits)[:, column], points

        slopes = [gradient(network, *scores(at)) for at in batches(shares, STEPS_AT_ONCE)]
        low, high = scores(np.array([0.0, 1.0]))[0].tolist()
    attributions = by_input(network, torch.cat(slopes).mean(dim=0) * offset)
    return attributions[0].cpu().numpy().astype(float), high - low
