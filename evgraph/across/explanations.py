"""Why a chain joined an event of other articles, or did not."""

import math

import numpy as np

from evgraph.across.article_graph import STORY
from evgraph.across.linker import Solved
from evgraph.across.weights import label_names, link_terms, story_terms
from evgraph.document import Span
from evgraph.errors import EvgraphError
from evgraph.model.analysis import Analysis, Candidate, Explanation, Term


def analysis_across(solved: Solved) -> Analysis:
    """Its candidates are the article's chains, each at its first mention."""
    article, graph = solved.linking.article, solved.linking.graph
    candidates = []
    for chain in graph.rows:
        first, name = article.mentions[article.chains[chain][0]], graph.variable(chain)
        states = map(str, solved.graph.states(name))
        beliefs = dict(zip(states, solved.beliefs[name].tolist(), strict=True))
        linked = 1 - beliefs.pop("new")
        span = first.start, first.end
        candidates.append(Candidate(name, span, 1.0, {}, linked, beliefs, {"event": name}))

    def explain(span: Span, antecedent: Span | None = None, task: str | None = None) -> Explanation:
        if antecedent or task not in (None, STORY):
            raise EvgraphError("Across documents, name one span. The only other task is `story`.")
        return _of_story(solved) if task else _of_chain(solved, span)

    analysis = Analysis(article.document, solved.graph, solved.beliefs, candidates, explain)
    analysis.graph.columns = ()  # it is drawn as a star around the story, not as a row of mentions
    return analysis


def _of_chain(solved: Solved, span: Span) -> Explanation:
    article, graph = solved.linking.article, solved.linking.graph
    words = f"{article.document.text[slice(*span)]!r} ({span[0]}-{span[1]})"
    if (chain := article.chain_at(*span)) not in graph.rows:
        cause = "it is no mention" if chain is None else "no earlier article is like this one"
        return Explanation(f"{words} is an event of earlier articles", pruned=f"{cause}.")
    assert chain is not None
    beliefs = solved.beliefs[graph.variable(chain)]
    row = graph.rows[chain].start + (best := int(beliefs[1:].argmax()))
    labels = label_names(graph.choices.labels[row], article.given)
    weights = solved.scorer.params["labels"][graph.keys[row]].tolist()
    found = [
        *_features(solved, "link", row),
        *map(_feature, labels, weights),
    ]
    target = graph.choices.targets[row]
    if isinstance(target, int):
        rival = f"{article.mentions[article.chains[target][0]].text!r} of this article"
    else:
        one = next(one for one in solved.linking.earlier if target in one.events)
        mention = one.profile.mentions[one.profile.chains[one.events.index(target)][0]]
        rival = f"{target} ({mention.text!r} in {one.profile.document.id})"
    is_linked = solved.decision.targets[chain] is not None
    outcome = f"The output {'links it' if is_linked else 'makes it a new event'}."
    claim = f"{words} is {rival}, against a new event"
    return _explanation(claim, found, beliefs[[0, 1 + best]], "from the story", outcome)


def _of_story(solved: Solved) -> Explanation:
    stories, beliefs = solved.linking.graph.choices.stories, solved.beliefs[STORY]
    if not stories:
        return Explanation(
            "The article is of an earlier story", pruned="no earlier article is like this one."
        )
    best = int(beliefs[1:].argmax())
    one = next(one for one in solved.linking.earlier if one.story == stories[best])
    claim = f"The article is of the story of {one.profile.document.id}, against a new story"
    outcome = f"The output {'joins them' if solved.decision.stories else 'starts a story'}."
    return _explanation(
        claim, _features(solved, "story", best), beliefs[[0, 1 + best]], "from the chains", outcome
    )


def _feature(name: str, value: float) -> Term:
    return Term("feature", name, value)


def _features(solved: Solved, kind: str, row: int) -> list[Term]:
    scorer = solved.scorer
    table = solved.linking.graph.tables(scorer)[kind == "link"][row : row + 1]
    terms, rest = (link_terms, "the features together") if kind == "link" else (story_terms, "bias")
    *alone, together = terms(scorer.params, table)[0].tolist()
    values = ("unknown" if math.isnan(value) else f"{value:z.2f}" for value in table[0].tolist())
    names = (f"{name}: {value}" for name, value in zip(scorer.names[kind], values, strict=True))
    return [
        *map(_feature, names, alone),
        Term("prior", rest, together),
    ]


def _explanation(
    claim: str, found: list[Term], beliefs: np.ndarray, message: str, outcome: str
) -> Explanation:
    """`beliefs` are in the new, and in the claim. What the features leave open is a message."""
    new, claimed = beliefs.tolist()
    if new and claimed:
        found.append(
            Term("message", message, math.log(claimed / new) - sum(term.value for term in found))
        )
    else:
        found.append(Term("correction", "your own statement", math.inf if claimed else -math.inf))
    ordered = tuple(sorted(found, key=lambda term: -abs(term.value)))
    return Explanation(
        claim, ordered, outcome=f"{outcome} The belief in this claim is {claimed:.2f}."
    )
