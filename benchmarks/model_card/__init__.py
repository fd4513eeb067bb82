"""The measurements behind the model card: python -m benchmarks.model_card --data DIR."""
