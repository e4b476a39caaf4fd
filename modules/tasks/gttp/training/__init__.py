"""Makes the data for GTTP and trains it."""

from modules.services.extras import require_checkout

require_checkout()
