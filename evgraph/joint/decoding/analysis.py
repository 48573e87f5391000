"""A solution as the `Analysis` from which drawings, reports and explanations are made."""

from collections import defaultdict

from evgraph.graph.inference.marginals import PropagatedBeliefs
from evgraph.joint.decoding.explanations import Explainer
from evgraph.joint.decoding.solution import SolvedDocument
from evgraph.model.analysis import Analysis, Candidate


def analyse(solution: SolvedDocument) -> Analysis:
    graph, run = solution.graph, solution.run
    ids = _ids(solution)
    names = {name: task.name_variables() for name, task in graph.tasks.items()}
    candidates = []
    for row, marginals in enumerate(run.marginals.candidates):
        is_certain = graph.candidates.given or row in graph.evidence.events
        types = graph.tasks["subtype"].states[row][1:]
        candidates.append(
            Candidate(
                ids[row],
                marginals.span,
                1.0 if is_certain else solution.decoder.probability(marginals),
                dict(zip(types, run.marginals.of("subtype", row)[1:].tolist(), strict=True)),
                marginals.anaphoric,
                {ids[earlier]: belief for earlier, belief in marginals.antecedents.items()},
                {
                    part: names[name][variable]
                    for name, task in graph.tasks.items()
                    for part, variable in task.variables_of(row).items()
                },
            )
        )
    beliefs = PropagatedBeliefs(solution.factor_graph, solution.packed, run.cells, run.sweeps)
    return Analysis(
        solution.output, solution.factor_graph, beliefs, candidates, Explainer(solution)
    )


def _ids(solution: SolvedDocument) -> list[str]:
    """Each candidate's. A given mention keeps the id that it came with."""
    candidates = solution.graph.candidates
    if not candidates.given:
        return [f"m{row}" for row in range(len(candidates))]
    by_span = defaultdict(list)
    for mention in solution.output.mentions or []:
        by_span[mention.start, mention.end].append(str(mention.id))
    return [by_span[span].pop(0) for span in candidates.offsets]
