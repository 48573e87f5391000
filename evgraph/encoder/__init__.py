"""Pretrained transformers of the BERT and RoBERTa families, run in JAX."""
