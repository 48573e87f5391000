"""The readers that training needs: the model's own, and for each document one that never saw it."""

from collections.abc import Sequence

from rich.progress import Progress

from evgraph.errors import EvgraphError
from evgraph.joint.annotation import Annotation
from evgraph.joint.neural.batches import Lesson
from evgraph.joint.neural.fine_tuning import FineTuner
from evgraph.joint.neural.reader import Reader, set_up
from evgraph.joint.recipe import JointRecipe
from evgraph.learn.checkpoints import Checkpoints


def train_readers(
    annotations: Sequence[Annotation],
    recipe: JointRecipe,
    seed: int,
    checkpoints: Checkpoints,
    progress: Progress,
) -> list[Reader]:
    count = len(annotations)
    if count < 2:
        raise EvgraphError("Training an encoder takes at least two documents. Add more.")
    network, base = set_up(recipe, annotations[0].types.shape[1])
    traits = list(recipe.proposer.traits.values())
    lessons = [
        Lesson.of(gold, number, traits, network.longest_span, base)
        for number, gold in enumerate(annotations)
    ]
    # Neighbours often tell the same story, so a half is a run of them.
    middle = (count + 1) // 2
    tuner = FineTuner(network, base, recipe.encoder, seed, checkpoints, progress)
    of_first, of_second, of_all = (
        Reader(network, base, stored, recipe.encoder.window)
        for stored in tuner.run(lessons[:middle], lessons[middle:])
    )
    return [of_all] + [of_second] * middle + [of_first] * (count - middle)
