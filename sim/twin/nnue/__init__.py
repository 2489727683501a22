"""The twin's neural network, and the endings that its evaluator knows by rule."""
