"""A rule as the user asks for it. `criteria` says what each one means."""

from dataclasses import dataclass

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _, pgettext
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.tensor import Tensor

RULES = ("default", "exact", "quantised", "isclose", "ascendebug", "msopst", "cann", "cann-mere", "msprobe")


@dataclass(frozen=True)
class Rule:
    """A rule by name, and whichever of its numbers the user overrides."""

    name: str = "default"
    rtol: float | None = None
    atol: float | None = None
    allow: float | None = None  # the share of elements that may fail
    judge_as: DType | None = None  # the true dtype of an actual that was saved wider
    baseline: Tensor | None = None  # the same computation, done correctly at the actual's precision
    typical: Tensor | None = None  # gives the scale, where the golden has too few values for a mean

    def __post_init__(self) -> None:
        if self.name not in RULES:
            raise UserError(
                _("“{name}” is not a rule. {advice}").format(name=self.name, advice=suggest(self.name, RULES))
            )
        if not all(0 <= (number or 0) < float("inf") for number in (self.rtol, self.atol)):
            raise UserError(_("A tolerance is a finite number from 0."))
        if not 0 <= (self.allow or 0) <= 1:
            raise UserError(_("The allowed share is from 0 to 1; 0.001 means one in a thousand."))

    @property
    def has_tolerance(self) -> bool:
        return self.rtol is not None or self.atol is not None


def rule_title(name: str) -> str:
    """The other names are those of the vendors' tools, in every language."""
    return pgettext("rule", "default") if name == "default" else name
