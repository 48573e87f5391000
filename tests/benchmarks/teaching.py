"""What a model gains from corrections that are simulated from annotation.

    python tests/benchmarks/teaching.py domain en-events CASIE/train CASIE/dev
    python tests/benchmarks/teaching.py types MODEL news/train.jsonl news/test.jsonl arrest injury

`domain` corrects the wrong decisions in 100 articles, the least certain first or at random,
and scores the corpus's own types.
`types` states 30 mentions of each type, which MODEL was trained without, and scores the others too.
"""

import logging
import random
import sys
from collections import defaultdict
from itertools import islice

import evgraph
from evgraph import Correction, Document
from evgraph.runtime.compilation import keep_compilations

POOL, COUNTS, EXAMPLES = 100, (25, 100, 400), 30


def span(mention):
    return mention.start, mention.end


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def mistakes(model, gold):
    """Each with how unsure the model was, from 0 to 1."""
    analysis = model.analyse(gold.text)
    for mention in gold.mentions:
        near = [at.probability for at in analysis.candidates if overlap(at.span, span(mention))]
        yield 1 - abs(2 * max(near, default=0) - 1), Correction(span(mention), type=mention.type)
    for found in analysis.document.mentions:
        if not any(overlap(span(found), span(mention)) for mention in gold.mentions):
            yield 1 - abs(2 * found.probability - 1), Correction(span(found), event=False)


def taught(model, chosen):
    by_text = defaultdict(dict)
    for text, correction in chosen:
        by_text[text][correction.span] = correction
    documents = [Document(text, corrections=(*own.values(),)) for text, own in by_text.items()]
    return evgraph.train(None, documents, init=model, quiet=True)


def outputs(model, gold):
    return list(model.pipe(Document(one.text, id=one.id, date=one.date) for one in gold))


def scored(gold, found, types=None):
    scores = evgraph.score(gold, found, types=types)
    return f"trigger F1 {scores.trigger.f1:.1f}, CoNLL {scores.conll:.1f}"


def domain(model, train, dev):
    pool = random.Random(0).sample(list(evgraph.read(train)), POOL)
    gold = list(evgraph.read(dev))
    types = sorted({mention.type for one in gold for mention in one.mentions})
    wrong = [(doubt, one.text, fix) for one in pool for doubt, fix in mistakes(model, one)]
    random.Random(0).shuffle(wrong)
    orders = {"least certain": sorted(wrong, key=lambda item: -item[0]), "random": wrong}
    print(f"{len(wrong)} wrong decisions", flush=True)
    for count in COUNTS:
        for name, order in orders.items():
            new = taught(model, [item[1:] for item in order[:count]])
            print(f"{count}, {name}: {scored(gold, outputs(new, gold), types)}", flush=True)


def new_types(model, train, test, *kinds):
    pool, gold = list(evgraph.read(train)), list(evgraph.read(test))
    random.Random(1).shuffle(pool)
    print(f"other types before: {scored(gold, outputs(model, gold), model.types)}", flush=True)
    for kind in kinds:
        stated = (
            (one.text, Correction(span(mention), type=kind))
            for one in pool
            for mention in one.mentions
            if mention.type == kind
        )
        found = outputs(taught(model, islice(stated, EXAMPLES)), gold)
        own, others = (scored(gold, found, types) for types in ([kind], model.types))
        print(f"{kind}: {own}; other types: {others}", flush=True)


if __name__ == "__main__":
    logging.disable()
    keep_compilations()
    {"domain": domain, "types": new_types}[sys.argv[1]](evgraph.load(sys.argv[2]), *sys.argv[3:])
