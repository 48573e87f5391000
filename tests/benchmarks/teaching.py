"""What en-events gains from corrections that are simulated from CASIE's annotation.

    python tests/benchmarks/teaching.py domain CASIE/train CASIE/dev
    python tests/benchmarks/teaching.py type CASIE/train CASIE/dev news/dev.jsonl Phishing

`domain` corrects the wrong decisions in 100 articles, the least certain first or at random.
`type` states 30 mentions of a type that the model lacks, and scores the other types on news.
"""

import logging
import random
import sys
from collections import defaultdict
from dataclasses import replace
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


def trigger_f1(model, gold, *, only=None, typed=True):
    sides = [
        [
            replace(one, id=str(at), mentions=[m for m in one.mentions if not only or only(m.type)])
            for at, one in enumerate(side)
        ]
        for side in (gold, model.pipe(Document(one.text, date=one.date) for one in gold))
    ]
    scores = evgraph.score(*sides, typed=typed)
    return f"trigger F1 {scores.trigger.f1:.1f}, CoNLL {scores.conll:.1f}"


def domain(model, train, dev):
    pool = random.Random(0).sample(list(evgraph.read(train)), POOL)
    gold = list(evgraph.read(dev))
    wrong = [(doubt, one.text, fix) for one in pool for doubt, fix in mistakes(model, one)]
    random.Random(0).shuffle(wrong)
    orders = {"least certain": sorted(wrong, key=lambda item: -item[0]), "random": wrong}
    print(f"{len(wrong)} wrong decisions; before: {trigger_f1(model, gold)}", flush=True)
    for count in COUNTS:
        for name, order in orders.items():
            new = taught(model, [item[1:] for item in order[:count]])
            print(f"{count}, {name}: {trigger_f1(new, gold)}", flush=True)


def new_type(model, train, dev, news, kind):
    pool = list(evgraph.read(train))
    random.Random(0).shuffle(pool)
    stated = (
        (one.text, Correction(span(mention), type=kind))
        for one in pool
        for mention in one.mentions
        if mention.type == kind
    )
    new, others = taught(model, islice(stated, EXAMPLES)), list(evgraph.read(news))
    print(f"{kind}: {trigger_f1(new, list(evgraph.read(dev)), only=kind.__eq__)}", flush=True)
    for name, one in (("before", model), ("after", new)):
        print(f"other types, {name}: {trigger_f1(one, others, only=kind.__ne__)}", flush=True)


if __name__ == "__main__":
    logging.disable()
    keep_compilations()
    {"domain": domain, "type": new_type}[sys.argv[1]](evgraph.load(), *sys.argv[2:])
