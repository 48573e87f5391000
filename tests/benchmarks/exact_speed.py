"""Time exact marginals beside pyAgrum and pgmpy, and print the table of docs/graph-speed.md.

    python tests/benchmarks/exact_speed.py UAI_FOLDER [NETWORK.bif...]

Each library is given its own model, and is timed from the evidence to all variables' marginals.
"""

import logging
import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np
import pyagrum

import evgraph

PATIENCE = 20  # seconds, after which a peer is stopped
SECONDS = 0.5  # for which warm calls are repeated


def network(variables, reach):
    """A random Bayesian network with 2 to 4 states a variable, and up to 3 parents near each."""
    rng, graph = np.random.default_rng(variables), evgraph.FactorGraph()
    sizes = rng.integers(2, 5, variables)
    graph.add_variables([f"v{number}" for number in range(variables)], sizes)
    for child in range(variables):
        near = np.arange(max(0, child - reach), child)
        parents = rng.permutation(near)[: rng.choice(4, p=[0.25, 0.3, 0.35, 0.1])]
        table = rng.dirichlet(np.ones(sizes[child]), tuple(sizes[parents]))
        graph.add_factor([f"v{number}" for number in (*parents, child)], np.log(table))
    return graph, {f"v{number}": 0 for number in range(variables - 1, 0, -10)}


def with_evgraph(graph, evidence, is_directed):
    return lambda: dict(evgraph.exact_marginals(graph, evidence))


def with_pyagrum(graph, evidence, is_directed):
    pyagrum.setNumberOfThreads(2)
    model = pyagrum.BayesNet() if is_directed else pyagrum.MarkovRandomField()
    for name in graph.variables:
        model.add(pyagrum.RangeVariable(name, "", 0, len(graph.states(name)) - 1))
    tables = {}
    for factor in graph.factors():
        names, scope = factor.variables, frozenset(factor.variables)
        if scope not in tables and is_directed:
            for parent in names[:-1]:
                model.addArc(parent, names[-1])
            tables[scope] = model.cpt(names[-1]).fillWith(1)
        elif scope not in tables:
            tables[scope] = model.addFactor(list(names)).fillWith(1)
        table = tables[scope]
        weights = np.exp(factor.table()).transpose([names.index(n) for n in table.names[::-1]])
        table.fillWith((table.toarray() * weights).ravel().tolist())
    method = pyagrum.LazyPropagation if is_directed else pyagrum.ShaferShenoyMRFInference

    def run():
        engine = method(model)
        engine.setEvidence(evidence)
        engine.makeInference()
        return {name: engine.posterior(name).toarray() for name in graph.variables}

    return run


def with_pgmpy(graph, evidence, is_directed):
    from pgmpy.inference import VariableElimination

    logging.disable()
    engine = VariableElimination(graph.to_pgmpy("markov"))
    hidden = [name for name in graph.variables if name not in evidence]

    def run():
        found = (engine.query([name], evidence, show_progress=False) for name in hidden)
        return {one.variables[0]: one.values / one.values.sum() for one in found}

    return run


def measure(library, problem, pipe):
    run, times = library(*problem), []
    pipe.send(None)
    while not times or sum(times) < SECONDS:
        start = time.perf_counter()
        marginals = run()
        times.append(time.perf_counter() - start)
    pipe.send((times[0], np.median(times), marginals))


def measured(library, problem):
    """The first call's time, the median, and the marginals; or why there are none."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=measure, args=(library, problem, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(PATIENCE) else f"over {PATIENCE} s"
    except EOFError:
        return "fails"
    finally:
        process.kill()


def problems(folder, *networks):
    for path in sorted(Path(folder).glob("*.uai")):
        yield path.stem, (evgraph.read_uai(path), evgraph.read_uai_evidence(f"{path}.evid"), False)
    for variables, reach in ((37, 12), (100, 20), (400, 20)):
        yield f"a network of {variables}", (*network(variables, reach), True)
    for path in networks:
        yield Path(path).stem, (evgraph.read_bif(path), {}, False)


def main(*paths):
    import pgmpy.inference  # noqa: F401 (once, not in each process)

    print("| graph | evgraph, first call | warm | pyAgrum | pgmpy | largest difference |")
    print("| --- |" + " ---: |" * 5)
    for name, problem in problems(*paths):
        first, warm, ours = measured(with_evgraph, problem)
        cells, gaps = [f"{1000 * first:,.1f} ms", f"{1000 * warm:,.1f} ms"], []
        for result in (measured(peer, problem) for peer in (with_pyagrum, with_pgmpy)):
            cells.append(result if isinstance(result, str) else f"{result[1] / warm:,.1f}×")
            if not isinstance(result, str):
                gaps += [np.abs(ours[key] - theirs).max() for key, theirs in result[2].items()]
        print(
            f"| {name} | {' | '.join(cells)} | {f'{max(gaps):.0e}' if gaps else ''} |", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
