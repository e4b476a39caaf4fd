"""Fine-tuning of the extractors. Its modules import torch; the package itself does not."""

from modules.services.extras import require_checkout

require_checkout()
