"""Scores a model's graph against the same scorers decoded as a pipeline, with a paired bootstrap.

    python tests/benchmarks/pipeline.py en-events news/dev.jsonl

The pipeline decides triggers with no word from the links, and then links those alone. Both have
their thresholds tuned on the documents, and neither has a floor on the probability of a link.
"""

import sys
from dataclasses import replace

import numpy as np

import evgraph
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.settings import Thresholds
from evgraph.joint.training.held_out import HeldOut
from evgraph.model.corpora import Scheme
from evgraph.model.evaluation import blinded
from evgraph.runtime.compilation import keep_compilations


def main(name, path):
    model, gold = evgraph.load(name), list(evgraph.read(path))
    finder, weights = model.finder, np.asarray(model.weights.values)
    parsed = list(model._passages(gold))
    start = replace(Decoder.of(finder), thresholds=Thresholds(**model.metadata.thresholds))

    def best(held_out, without=()):
        marginals = held_out.marginals(weights, without)
        return held_out.outputs(marginals, held_out.tuned(marginals, start).decoder)

    whole = HeldOut(parsed, finder, model.weights, lambda _: Scheme())
    across_tasks = [kind for kind, found in finder.recipe.features.items() if "_" in kind and found]
    triggers = [blinded(one, typed=True) for one in best(whole, across_tasks)]
    linker = HeldOut(parsed, finder, model.weights, lambda _: Scheme(), triggers)
    systems = {"pipeline": best(linker), "joint": best(whole)}
    print(evgraph.compare(whole.gold, systems, baseline="pipeline"))


if __name__ == "__main__":
    keep_compilations()
    main(*sys.argv[1:])
