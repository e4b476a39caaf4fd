"""Makes the understanding model from the wording. Only this needs torch."""

from modules.services.extras import require_checkout

require_checkout()
