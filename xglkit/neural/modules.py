"""Ready-made modules. Set their options with `functools.partial`."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from xglkit._utils.errors import check_count, check_number
from xglkit.neural.readers import PADDING, UNKNOWN


class MLP(nn.Module):
    """A multilayer perceptron, for tables, sparse rows, embeddings and small images.

    Parameters
    ----------
    n_inputs, n_classes : int
    hidden : sequence of int, default=(100,)
        The width of each hidden layer.

    Examples
    --------
    >>> MLP(4, 3, hidden=(50, 30))(torch.zeros(8, 4)).shape
    torch.Size([8, 3])
    """

    def __init__(self, n_inputs: int, n_classes: int, hidden: Sequence[int] = (100,)):
        super().__init__()
        widths = [n_inputs, *(check_count("A hidden width", width) for width in hidden)]
        layers = (each for pair in pairwise(widths) for each in (nn.Linear(*pair), nn.ReLU()))
        self.body = nn.Sequential(nn.Flatten(), *layers)
        self.head = nn.Linear(widths[-1], n_classes)

    def forward(self, rows: Tensor) -> Tensor:
        return self.head(self.body(rows))


class ImageCNN(nn.Module):
    """A small convolutional network, for grey or colour images of any one size.

    Parameters
    ----------
    n_inputs, n_classes : int
    channels : sequence of int, default=(16, 32)
        The filters of each 3 by 3 convolution. Each is followed by pooling that halves the image.
    """

    #: The last feature maps are pooled to this many cells across.
    ACROSS = 4

    def __init__(self, n_inputs: int, n_classes: int, channels: Sequence[int] = (16, 32)):
        super().__init__()
        self.body = nn.Sequential()
        for n in channels:
            convolution = nn.LazyConv2d(check_count("A number of channels", n), 3, padding=1)
            self.body.extend([convolution, nn.ReLU(), nn.MaxPool2d(2, ceil_mode=True)])
        self.body.extend([nn.AdaptiveAvgPool2d(self.ACROSS), nn.Flatten()])
        self.head = nn.LazyLinear(n_classes)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.body(images))


class TextCNN(nn.Module):
    """A 1-D convolutional network over words (Kim 2014), whose hidden features FIND can show.

    Each hidden feature is the strongest response of one filter to any phrase of the text. Unlike
    in the paper, the embeddings are learnt from the labelled texts alone.

    Parameters
    ----------
    n_inputs, n_classes : int
    widths : sequence of int, default=(1, 2, 3)
        The lengths of the phrases that filters see.
    n_filters : int, default=50
        For each width. A shortcut takes over most filters, and FIND needs some to be left.
    n_dimensions : int, default=32
        Of a word's embedding.
    word_dropout : float, default=0.3
        The share of words that are made unknown at each step of training. It teaches the network
        what an unknown word means, and to learn more than the one word that would suffice.
    """

    learning_rate = 5e-3

    def __init__(
        self,
        n_inputs: int,
        n_classes: int,
        widths: Sequence[int] = (1, 2, 3),
        n_filters: int = 50,
        n_dimensions: int = 32,
        word_dropout: float = 0.3,
    ):
        super().__init__()
        self.word_dropout = check_number("word_dropout", word_dropout)
        size = check_count("n_dimensions", n_dimensions), check_count("n_filters", n_filters)
        self.embedding = nn.Embedding(n_inputs, n_dimensions, padding_idx=PADDING)
        self.embedding.weight.data *= 0.1  # or a rare word would mean whatever it started as
        self.filters = nn.ModuleList(nn.Conv1d(*size, check_count("A width", w)) for w in widths)
        #: The length of the phrases that each hidden feature sees.
        self.widths = [width for width in widths for _ in range(n_filters)]
        self.head = nn.Linear(len(self.widths), n_classes)

    def activations(self, ids: Tensor) -> Tensor:
        """Return each feature's response to the phrase that starts at each token.

        The shape is (texts, features, tokens).
        """
        is_word = ids != PADDING
        if self.training:
            dropped = torch.rand(ids.shape, device=ids.device) < self.word_dropout
            ids = ids.masked_fill(dropped & is_word, UNKNOWN)
        vectors = self.embedding(ids).transpose(1, 2)
        responses = [
            each(nn.functional.pad(vectors, (0, each.kernel_size[0] - 1))) for each in self.filters
        ]
        # Masked, so that a text's features do not depend on the length of others in its batch.
        return torch.cat(responses, dim=1).relu() * is_word[:, None]

    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.activations(ids).max(dim=2).values)
