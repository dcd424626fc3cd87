"""A scikit-learn classifier around a PyTorch module."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted
from torch import nn

from xglkit._utils.errors import FitError, InputError, check_count, check_number
from xglkit._utils.inputs import Inputs
from xglkit._utils.progress import tracked
from xglkit.neural.network import Loss, LossFactory, Network, build
from xglkit.neural.runtime import batches, differentiable, seeded

LEARNING_RATE, LEAST_STEPS, LEAST_EPOCHS = 1e-3, 200, 5


class NeuralClassifier(ClassifierMixin, BaseEstimator):
    """Train a PyTorch module with Adam on the cross-entropy, as a scikit-learn classifier.

    Parameters
    ----------
    make_module : callable or torch.nn.Module
        Called at each fit with ``(n_inputs, n_classes)``, or with nothing if it takes nothing.
        `n_inputs` is the number of values in a row, or of token ids for texts. A module itself
        is copied, and its weights are where each fit starts.
    epochs : int, optional
        By default at least 5, and enough for 200 steps, so that a few labels are learnt too. A
        module can name another number of steps in an attribute ``least_steps``.
    batch_size : int, default=32
    learning_rate : float, optional
        By default the module's attribute ``learning_rate``, or else 0.001.
    weight_decay : float, default=0
        Decoupled, as in AdamW.
    scale : bool, default=True
        Whether to standardise columns, and divide images and sparse rows by their largest value.
    max_length : int, default=256
        The tokens of a text beyond this many are not read.
    supervise : {"gradients", "attention", "both"}, default="gradients"
        What the update ``penalty`` acts on. For attention, the module needs a method
        ``attention(batch)`` that returns a weight for each token or column.
    device : str, optional
        By default a CUDA GPU if there is one, or else the CPU.
    random_state : int, optional
        A session sets it from its own seed. Elsewhere None stands for 0.

    Attributes
    ----------
    classes_ : ndarray
    module_ : torch.nn.Module
    loss_curve_ : list of float
        The mean loss of each epoch.

    Notes
    -----
    A module gets floats of shape (rows, columns) for a table and (rows, channels, height, width)
    for images. For texts it gets ids of shape (rows, tokens), where 0 pads and 1 is an unknown
    word. It returns a score for each class, without a softmax.

    Examples
    --------
    >>> model = NeuralClassifier(nn.Linear, learning_rate=0.1, epochs=20)
    >>> model.fit([[0], [1], [8], [9]], ["low", "low", "high", "high"]).predict([[7]]).tolist()
    ['high']
    """

    #: So that one pass over the pool gives a session both predictions and probabilities.
    follows_its_scores = True
    differentiable = True
    #: A transformer would otherwise train for minutes.
    quick_fit_params: ClassVar[dict[str, Any]] = {"epochs": 1}

    def __init__(
        self,
        make_module: Any,
        epochs: int | None = None,
        *,
        batch_size: int = 32,
        learning_rate: float | None = None,
        weight_decay: float = 0.0,
        scale: bool = True,
        max_length: int = 256,
        supervise: str = "gradients",
        device: str | None = None,
        random_state: int | None = None,
    ):
        self.make_module = make_module
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.scale = scale
        self.max_length = max_length
        self.supervise = supervise
        self.device = device
        self.random_state = random_state

    @property
    def module_(self) -> nn.Module:
        return self.network_.module

    @property
    def lime_samples(self) -> int:
        """How many neighbours LIME asks about, unless it is told."""
        return getattr(self.make_module, "lime_samples", 5000)

    @property
    def default_updates(self) -> tuple[str, ...]:
        """The updates of a session that names none."""
        from xglkit.updates import DEFAULT_UPDATES  # an exported model has no use for them

        return (*DEFAULT_UPDATES, "reasoning-rules", "find")

    def fit(
        self, X: Inputs, y: Any, sample_weight: Any = None, lessons: Sequence[LossFactory] = ()
    ) -> Self:
        """Train a new module.

        Parameters
        ----------
        X : table of numbers, sparse matrix, stack of images or list of str
        y : sequence
        sample_weight : sequence of float, optional
        lessons : sequence of callable, optional
            Further terms of the loss, which updates make from feedback.

        Returns
        -------
        self
        """
        classes, targets = np.unique(np.asarray(y), return_inverse=True)
        weights = _checked_weights(X, targets, sample_weight)
        if len(classes) < 2:
            raise InputError("The network needs examples of two classes or more.")
        seed = check_count("random_state", self.random_state or 0, minimum=0)
        length = check_count("max_length", self.max_length)
        with seeded(seed), torch.enable_grad():
            network = build(self.make_module, X, len(classes), self.scale, length, self.device)
            losses = [lesson(network, classes.tolist()) for lesson in lessons]
            rng = np.random.default_rng(seed)
            with network.threads():
                self.loss_curve_ = self._train(network, X, targets, weights, losses, rng)
        self.classes_, self.network_ = classes, network
        return self

    def predict_proba(self, X: Inputs) -> np.ndarray:
        """Return the probability of each class in `classes_`."""
        return softmax(self._logits(X), axis=1)

    def decision_function(self, X: Inputs) -> np.ndarray:
        """Return the module's scores, or with two classes the log-odds of the second."""
        logits = self._logits(X)
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def predict(self, X: Inputs) -> np.ndarray:
        """Return the likeliest class of each row."""
        best = self._logits(X).argmax(axis=1)
        return self.classes_[best]

    def penalise(self, recipe: Any, feedback: Any, state: Any, strength: float | None) -> Any:
        """Return the recipe with a loss on attributions. The update ``penalty`` calls this."""
        from xglkit.neural.penalty import penalised  # an exported model has no use for it

        return penalised(recipe, feedback, state, strength)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = tags.input_tags.three_d_array = True
        return tags

    def _logits(self, X: Inputs) -> np.ndarray:
        check_is_fitted(self)
        # In double precision, or a confident network would give probabilities of exactly 0 and 1.
        return self.network_.apply(self.network_.logits, X).astype(float)

    def _train(
        self,
        network: Network,
        X: Inputs,
        y: np.ndarray,
        sample_weight: np.ndarray,
        losses: list[Loss],
        rng: Generator,
    ) -> list[float]:
        size, rows = check_count("batch_size", self.batch_size), network.reader.read(X)
        targets = torch.as_tensor(y, device=network.device)
        weights = torch.as_tensor(sample_weight / sample_weight.mean(), device=network.device)
        epochs = self._n_epochs(network.module, n_batches=-(-len(y) // size))
        steps = [at for _ in range(epochs) for at in batches(rng.permutation(len(y)), size)]
        optimiser, curve = self._optimiser(network.module), []
        for at in tracked("Training", steps):
            with network.training():
                logits = network.logits(network.batch(rows[at]))
            errors = nn.functional.cross_entropy(logits, targets[at], reduction="none")
            loss = (errors * weights[at]).mean()
            for term in losses:
                with differentiable():
                    loss = loss + term(rng, size)
            if not loss.isfinite():
                raise FitError(f"The loss of {network.name} diverged. Lower its learning_rate.")
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            curve.append(loss.item())
        optimiser.zero_grad()  # or the model would carry a gradient for each weight
        return np.reshape(curve, (epochs, -1)).mean(axis=1).tolist()

    def _n_epochs(self, module: nn.Module, n_batches: int) -> int:
        if self.epochs is not None:
            return check_count("epochs", self.epochs)
        return max(-(-getattr(module, "least_steps", LEAST_STEPS) // n_batches), LEAST_EPOCHS)

    def _optimiser(self, module: nn.Module) -> torch.optim.Optimizer:
        usual = getattr(module, "learning_rate", LEARNING_RATE)
        rate = usual if self.learning_rate is None else self.learning_rate
        return torch.optim.AdamW(
            module.parameters(),
            check_number("learning_rate", rate, 1e-12, np.inf),
            weight_decay=check_number("weight_decay", self.weight_decay, 0, np.inf),
            fused=True,
        )


def _checked_weights(X: Inputs, y: np.ndarray, sample_weight: Any) -> np.ndarray:
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight)
    if not y.shape == weights.shape == (n_rows,):
        raise InputError(
            f"X has {n_rows} rows, but y has the shape {y.shape} and the weights {weights.shape}. "
            "Give one label and one weight for each row."
        )
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("Sample weights must be finite, none negative and not all zero.")
    return weights.astype(np.float32)
