"""Running the detector, speech and language services on other machines, over NATS JetStream."""

from agent.workers._handlers import Services, open_services
from agent.workers._remote import RemoteServices
from agent.workers._worker import Worker

__all__ = ["RemoteServices", "Services", "Worker", "open_services"]
