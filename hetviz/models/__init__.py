"""The kinds of model, by name. Imports no torch."""

from hetviz.errors import check_known
from hetviz.models.gcn import GCN
from hetviz.models.han import HAN
from hetviz.models.hgt import HGT
from hetviz.models.magnn import MAGNN
from hetviz.models.rgcn import MLP, RGCN
from hetviz.models.simple_hgn import SimpleHGN
from hetviz.models.spec import ModelSpec

# Simplest first, which is how a comparison breaks a tie.
SPECS: dict[str, ModelSpec] = {
    spec.name: spec for spec in (MLP(), GCN(), RGCN(), SimpleHGN(), HGT(), HAN(), MAGNN())
}


def spec_named(name: str) -> ModelSpec:
    check_known("model", name, SPECS)
    return SPECS[name]


def users_of(option: str) -> list[str]:
    """The models that read a setting which not all do."""
    return [name for name, spec in SPECS.items() if option in spec.options]
