"""Plots. Each function draws on the axes that it is given, or on new ones, and returns them."""

from xglkit.plots.curves import plot_learning_curves, plot_narrative_bias
from xglkit.plots.drawings import plot_heat_map, plot_word_cloud
from xglkit.plots.explanations import plot_explanation, plot_prototypes, plot_regions
from xglkit.plots.surface import plot_decision_surface

__all__ = [
    "plot_decision_surface",
    "plot_explanation",
    "plot_heat_map",
    "plot_learning_curves",
    "plot_narrative_bias",
    "plot_prototypes",
    "plot_regions",
    "plot_word_cloud",
]
