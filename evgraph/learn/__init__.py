"""Learning log-potentials: the softmax-margin loss, AdaGrad with L1, and the training loop."""
