"""Fine-tuning of the extractors. Its modules import torch; the package itself does not."""
