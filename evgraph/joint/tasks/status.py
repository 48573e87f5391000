"""Whether an event happened: `s{i}` is one of the statuses of the training data."""

from evgraph.joint.tasks.labels import LabelTask, label_families


class Status(LabelTask):
    name = attribute = loss_table = "status"
    letter = "s"
    families = label_families(name)


TASK = Status
