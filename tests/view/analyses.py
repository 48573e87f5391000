"""Small analyses with known beliefs, in the shapes that the two kinds of model give."""

import itertools
from dataclasses import replace

import numpy as np

import evgraph
from evgraph.model.analysis import Analysis, Candidate, Explanation, Term

HOSTILE = "</script><b>\"q'\\N\\n[bold]&lt;&x;"
STORY = "😀 Rebels attacked Oslo. The raid ended. A plan failed, and the attack was over."


def span_of(words, text=STORY):
    start = text.rindex(words)
    return start, start + len(words)


def explainer(candidates, feature="word=raid"):
    by_span = {own.span: own for own in candidates}

    def explain(span, antecedent=None):
        if span not in by_span or (antecedent and antecedent not in by_span):
            return Explanation("a span", pruned="not in the lexicon")
        if antecedent is None:
            terms = [Term("feature", f"{feature}{n or ''}", 2.0 / (n + 1)) for n in range(15)]
            return Explanation("it is an event", tuple(terms))
        if by_span[antecedent].id not in by_span[span].antecedents:
            return Explanation("a link", pruned="too far apart")
        terms = Term("correction", "yours", np.inf), Term("message", "from subtypes", -0.5)
        return Explanation("they are linked", terms)

    return explain


def joint(
    text=STORY, words=("attacked", "raid", "plan", "attack"), kind="Attack", feature="word=raid"
):
    """The first two words form a chain, the third is a near miss, and the last stands alone."""
    probabilities = [0.9, 0.8, 0.2, 0.7]
    links = [{}, {"m0": 0.6}, {"m0": 0.01, "m1": 0.05}, {"m1": 0.25, "m2": 0.05}]
    graph, beliefs, candidates = evgraph.FactorGraph(), {}, []
    for n, (own, probability, linked) in enumerate(zip(words, probabilities, links, strict=True)):
        anaphoric = sum(linked.values())
        distributions = {
            f"t{n}": {"none": 1 - probability, kind: probability},
            f"a{n}": {"new": 1 - anaphoric, "anaphoric": anaphoric},
            f"c{n}": {"new": 1 - anaphoric} | linked,
        }
        for name, shares in distributions.items():
            graph.add_variable(name, list(shares))
            graph.add_factor([name], np.log(np.array(list(shares.values())) + 1e-9))
            beliefs[name] = np.array(list(shares.values()))
        graph.add_factor([f"t{n}", f"a{n}"], np.zeros((2, 2)), group="subtype_anaphoricity")
        graph.add_factor([f"a{n}", f"c{n}"], np.zeros((2, 1 + len(linked))), group="a_c")
        for other in linked:
            graph.add_gated_factor(
                f"c{n}", other, [f"t{other[1:]}", f"t{n}"], np.eye(2), group="gate"
            )
        tasks = {"subtype": f"t{n}", "anaphoricity": f"a{n}", "antecedent": f"c{n}"}
        span = span_of(own, text)
        candidates.append(
            Candidate(f"m{n}", span, probability, {kind: probability}, anaphoric, linked, tasks)
        )
    mentions = [
        evgraph.Mention(*candidates[n].span, words[n], kind, chain, probabilities[n], id=f"m{n}")
        for n, chain in ((0, "0"), (1, "0"), (3, "1"))
    ]
    mentions[1].antecedent, mentions[1].link_probability = "m0", 0.75
    document = evgraph.Document(text, mentions, id="story")
    return Analysis(document, graph, beliefs, candidates, explainer(candidates, feature))


def with_realis(rows=("subtype", "antecedent", "anaphoricity", "realis")):
    """`joint`, with a task that the view has never heard of. The first candidate lacks it."""
    base = joint()
    graph, beliefs, candidates = base.graph, dict(base.beliefs), []
    for n, candidate in enumerate(base.candidates):
        variables = dict(candidate.variables)
        if n:
            variables["realis"] = name = f"r{n}"
            graph.add_variable(name, ["none", "actual", "generic"])
            graph.add_factor([f"t{n}", name], np.zeros((2, 3)), group="subtype_realis")
            beliefs[name] = np.array([0.1, 0.6, 0.3])
        in_order = {row: variables[row] for row in rows if row in variables}
        candidates.append(replace(candidate, variables=in_order))
    graph.add_gated_factor("c3", "m1", ["r1", "r3"], np.eye(3), group="same_realis")
    return replace(base, beliefs=beliefs, candidates=candidates)


def pairwise(words=("attacked", "raid", "attack")):
    """A variable for each pair of mentions, and a transitivity factor for each three."""
    graph, beliefs = evgraph.FactorGraph(), {}
    for earlier, later in itertools.combinations(range(len(words)), 2):
        graph.add_variable(name := f"m{earlier}~m{later}", ["apart", "same"])
        graph.add_factor([name], [0, 1])
        beliefs[name] = np.array([0.2, 0.8])
    for three in itertools.combinations(range(len(words)), 3):
        sides = [f"m{one}~m{other}" for one, other in itertools.combinations(three, 2)]
        graph.add_factor(sides, np.zeros((2, 2, 2)), group="transitivity")
    candidates, mentions = [], []
    for n, own in enumerate(words):
        pairs = {f"m{earlier}": f"m{earlier}~m{n}" for earlier in range(n)}
        candidates.append(
            Candidate(f"m{n}", span_of(own), 1, {}, 0.8 * bool(n), dict.fromkeys(pairs, 0.8), pairs)
        )
        mentions.append(evgraph.Mention(*span_of(own), own, chain="0", id=f"m{n}"))
    return Analysis(
        evgraph.Document(STORY, mentions), graph, beliefs, candidates, explainer(candidates)
    )
