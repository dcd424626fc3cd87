"""Updates: how feedback other than labels reaches the model."""

from xglkit.updates.counterexamples import Counterexamples
from xglkit.updates.disable import Disable
from xglkit.updates.keywords import Keywords
from xglkit.updates.rule_labels import RuleLabels

#: The updates of a session that names none.
DEFAULT_UPDATES = ("counterexamples", "rule-labels", "keywords", "disable")

__all__ = ["DEFAULT_UPDATES", "Counterexamples", "Disable", "Keywords", "RuleLabels"]
