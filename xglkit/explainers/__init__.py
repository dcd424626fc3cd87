"""Explainers: LIME for one prediction, and medoids, trees and rule lists for the whole model."""

from xglkit.explainers.lime import Lime
from xglkit.explainers.medoids import Medoids
from xglkit.explainers.rule_list import RuleList
from xglkit.explainers.tree import Tree

__all__ = ["Lime", "Medoids", "RuleList", "Tree"]
