"""TAC KBP's and CASIE's kind of status: `r{i}` is Actual, Generic or Other."""

from evgraph.joint.tasks.labels import LabelTask, label_families


class Realis(LabelTask):
    name = attribute = loss_table = "realis"
    letter = "r"
    families = label_families(name)


TASK = Realis
