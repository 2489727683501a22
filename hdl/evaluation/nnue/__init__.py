"""The efficiently updatable neural network (NNUE), and the evaluator that is built on it."""
