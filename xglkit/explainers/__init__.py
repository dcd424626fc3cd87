"""Explainers: of one prediction, of the whole model by region, and of what is worth a look."""

from xglkit.explainers.adversarial import AdversarialRules
from xglkit.explainers.anchor import Anchor
from xglkit.explainers.counterfactual import Counterfactual
from xglkit.explainers.error_regions import ErrorRegions
from xglkit.explainers.exact import ExactWeights
from xglkit.explainers.figs import Figs
from xglkit.explainers.influence import Influence
from xglkit.explainers.lime import Lime
from xglkit.explainers.local import LocalExplainer
from xglkit.explainers.medoids import Medoids
from xglkit.explainers.pick import Mistakes, SubmodularPick, Uncertain
from xglkit.explainers.rationale import Rationale
from xglkit.explainers.reliance import Reliance
from xglkit.explainers.rule_list import RuleList
from xglkit.explainers.sentence import Sentence
from xglkit.explainers.suspects import Suspects
from xglkit.explainers.tree import Tree

__all__ = [
    "AdversarialRules",
    "Anchor",
    "Counterfactual",
    "ErrorRegions",
    "ExactWeights",
    "Figs",
    "Influence",
    "Lime",
    "LocalExplainer",
    "Medoids",
    "Mistakes",
    "Rationale",
    "Reliance",
    "RuleList",
    "Sentence",
    "SubmodularPick",
    "Suspects",
    "Tree",
    "Uncertain",
]
