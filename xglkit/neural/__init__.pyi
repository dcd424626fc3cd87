from .classifier import NeuralClassifier
from .drawings import HeatMap, WordCloud
from .embedders import PhotoEmbedder, TextEmbedder
from .embedding import SentenceEmbedder
from .feedback import DisableFeature, ReasoningRule
from .find import Find, HiddenFeatures
from .gradients import InputGradients, IntegratedGradients
from .modules import MLP, ImageCNN, TextCNN
from .phrases import Phrases
from .pretrained import HuggingFace
from .reasoning import ReasoningRules
from .simulated import SimulatedReviewer

__all__ = [
    "MLP",
    "DisableFeature",
    "Find",
    "HeatMap",
    "HiddenFeatures",
    "HuggingFace",
    "ImageCNN",
    "InputGradients",
    "IntegratedGradients",
    "NeuralClassifier",
    "PhotoEmbedder",
    "Phrases",
    "ReasoningRule",
    "ReasoningRules",
    "SentenceEmbedder",
    "SimulatedReviewer",
    "TextCNN",
    "TextEmbedder",
    "WordCloud",
]
