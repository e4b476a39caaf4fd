import asyncio


class ScriptedModel:
    """Gives its replies in turn, each only while `may_reply` is set."""

    spec, has_grammar, needs_download = "scripted", False, False

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []
        self.may_reply, self.was_asked = asyncio.Event(), asyncio.Event()
        self.may_reply.set()
        self.was_cancelled = False

    async def load(self):
        pass

    async def close(self):
        pass

    async def stream(self, request):
        self.requests.append(request)
        self.was_asked.set()
        try:
            await self.may_reply.wait()
        except asyncio.CancelledError:
            self.was_cancelled = True
            raise
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        for line in reply.splitlines(keepends=True):
            yield line
