"""Training the parser on sentences that are drawn from a grammar. Only this needs torch."""

from modules.services.extras import require_checkout

require_checkout()
