"""The named alternatives that a scene, a command and a layer choose between."""

from typing import Literal, get_args

ModelName = Literal["rgcn", "hgt"]
# All that can be trained. Each has a spec in `hetviz.models`.
Architecture = Literal["mlp", "gcn", "rgcn", "simple-hgn", "hgt", "han", "magnn"]
Weights = Literal["hand", "trained", "random", "yours"]  # "yours" come from the training page
Normalisation = Literal["mean", "total", "none"]
Softmax = Literal["all", "relation", "uniform"]
InstanceEncoder = Literal["mean", "linear", "rotation"]

MODELS: tuple[ModelName, ...] = get_args(ModelName)
WEIGHTS: tuple[Weights, ...] = ("hand", "trained", "random")
NORMALISATIONS: tuple[Normalisation, ...] = get_args(Normalisation)
SOFTMAXES: tuple[Softmax, ...] = get_args(Softmax)
INSTANCE_ENCODERS: tuple[InstanceEncoder, ...] = get_args(InstanceEncoder)

MOST_LAYERS = 3
MOST_BASES = 8
WIDTH = 4  # of every layer on the pages: small enough to print whole
HEADS = 2
MOST_INSTANCES = 1_000_000  # of one metapath, beyond which HAN and MAGNN sample
