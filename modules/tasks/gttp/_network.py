"""The subgoal planning network. Shapes: B plans, T moments, N nodes, L words, E edges."""

import math
from typing import Any, NamedTuple

import torch
from torch import nn

from modules.tasks.gttp._batch import Batch
from modules.tasks.gttp._layers import Attention, Block, GraphLayer, mlp, positions
from modules.tasks.gttp._likeness import CUES
from modules.tasks.gttp._observe import CHOICES, RELATIONS, TAGS

_TEXT, _WIDTH, _EDGE_WIDTH = 384, 64, 32
_READINGS, _LINKS, _REACH = 2, 8, 12
_NEVER = -1e4


class Logits(NamedTuple):
    action: Any
    """B, T, action."""
    node: Any
    """B, T, action, N: the object of each action, or the target of a Put."""
    held: Any
    """B, T, N: the thing that a Put lets go of."""


class Grounded(NamedTuple):
    """What stays the same throughout a plan."""

    sentence: Any
    words: Any
    nodes: Any
    naming: Any
    """B, reading, N, L: how far each word names each node."""
    links: Any
    """B, N, N, link: how the instruction relates the two nodes, such as "goes into"."""


class Grounding(nn.Module):  # type: ignore[misc]
    """Encodes the instruction, and ties its words to the nodes that they name."""

    def __init__(self) -> None:
        super().__init__()
        self.sentence = nn.Linear(_TEXT, _WIDTH)
        self.word = nn.Linear(2 * _TEXT, _WIDTH)
        self.name = nn.Linear(2 * _TEXT, _WIDTH)
        self.tags = nn.Linear(len(TAGS), _WIDTH)
        self.noun = nn.Linear(len(CUES) + len(TAGS), _WIDTH)
        self.blocks = nn.ModuleList(Block(_WIDTH, reach=_REACH) for _ in range(3))
        self.norm = nn.LayerNorm(_WIDTH)
        self.cues = mlp(len(CUES), 16, _READINGS)
        self.word_key, self.node_key = (nn.Linear(_WIDTH, 16 * _READINGS) for _ in range(2))
        self.mention = nn.Linear(_READINGS * (_WIDTH + 1) + len(CUES), _WIDTH)
        self.link_from, self.link_to = (nn.Linear(_WIDTH, 32) for _ in range(2))
        self.distance = nn.Embedding(2 * _REACH + 1, 32)
        self.link = nn.Linear(32, _LINKS)
        self.dropout = nn.Dropout(0.1)
        self.register_buffer("prior", torch.tensor(list(CUES.values())), persistent=False)

    def forward(self, batch: Batch) -> Grounded:
        length, tags = batch.words.shape[1], batch.tags[:, 0]
        present = (batch.has_node[:, :, None] & batch.has_word[:, None])[..., None]
        likeness = batch.likeness * present
        prior = likeness @ self.prior - 3
        nouns = torch.softmax(prior.masked_fill(~present[..., 0], _NEVER), 1) * prior.sigmoid()
        words = self.dropout(self.word(batch.words)) + positions(length, _WIDTH, prior) / 2
        words = words + self.noun(torch.cat([likeness.amax(1), nouns.mT @ tags], -1))
        for block in self.blocks:
            words = block(words, batch.has_word[:, None])
        words = self.norm(words)
        nodes = self.name(batch.names) + self.tags(tags)

        # Learned affinity finds what is only implied: "heat" means the microwave.
        keys = self.node_key(nodes).unflatten(-1, (_READINGS, -1))
        queries = self.word_key(words).unflatten(-1, (_READINGS, -1))
        affinity = torch.einsum("bnrd,blrd->bnlr", keys, queries) / 4
        naming = (prior[..., None] + 2 * self.cues(likeness) + affinity).sigmoid() * present
        naming = naming.permute(0, 3, 1, 2)
        shares = naming / (naming.sum(-1, keepdim=True) + 0.5)
        said = torch.cat([shares @ words[:, None], naming.amax(-1, keepdim=True)], -1)
        said = torch.cat([said.transpose(1, 2).flatten(2), likeness.amax(2)], -1)

        order = torch.arange(length, device=words.device)
        apart = self.distance((order - order[:, None]).clamp(-_REACH, _REACH) + _REACH)
        pairs = self.link_from(words)[:, :, None] + self.link_to(words)[:, None] + apart / 2
        share = shares.mean(1)
        links = torch.einsum("bnl,blmk->bnmk", share, self.link(pairs.relu()))
        links = 4 * torch.einsum("bnmk,bom->bnok", links, share)
        sentence = self.sentence(batch.sentence)
        return Grounded(sentence, words, nodes + self.mention(said), naming, links)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.grounding = Grounding()
        self.tags = nn.Linear(len(TAGS) + 2 * _LINKS, _WIDTH)
        self.relation = nn.Embedding(len(RELATIONS), _EDGE_WIDTH)
        self.edge_links = nn.Linear(2 * _LINKS, _EDGE_WIDTH)
        self.layers = nn.ModuleList(GraphLayer(_WIDTH, _EDGE_WIDTH) for _ in range(3))
        self.node_norm, self.word_norm = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)
        self.graph_token = Attention(_WIDTH)
        self.last_action = nn.Embedding(len(CHOICES) + 1, _WIDTH)
        self.progress = nn.Linear(_WIDTH, 2 * 24)
        self.word_progress = nn.Linear(2 * 24, _WIDTH)
        self.word_block = Block(_WIDTH, reach=_REACH)
        self.fusion = Attention(_WIDTH)
        self.task_encoder = Block(_WIDTH, reach=4)
        self.action_decoder = Block(_WIDTH, reach=4)
        self.action = nn.Sequential(nn.LayerNorm(_WIDTH), mlp(_WIDTH, _WIDTH, len(CHOICES)))
        self.task = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH))
        self.focus = mlp(_WIDTH, 32, 8)
        self.node = mlp(2 * _WIDTH + 8 * _READINGS, 96, len(CHOICES) + 1)

    def forward(self, batch: Batch) -> Logits:
        grounded = self.grounding(batch)
        return self.decode(batch, grounded, *self.extract(batch, grounded))

    def extract(self, batch: Batch, grounded: Grounded) -> tuple[Any, Any, Any]:
        """The graph feature extractor: each moment's nodes, words and state token."""
        plans, moments, count, _ = batch.tags.shape
        links = torch.cat([grounded.links, grounded.links.transpose(1, 2)], -1)
        to_held = (batch.tags[..., TAGS.index("held")] @ links.flatten(2)).unflatten(2, (count, -1))
        nodes = grounded.nodes[:, None] + self.tags(torch.cat([batch.tags, to_held], -1))

        plan, moment, source, target, relation = batch.edges.unbind(1)
        first = (plan * moments + moment) * count
        of_edges = links.flatten(0, 2).index_select(0, (plan * count + source) * count + target)
        edges = self.relation(relation) + self.edge_links(of_edges)
        nodes = nodes.flatten(0, 1)
        has_node = batch.has_node.repeat_interleave(moments, 0)
        goal = grounded.sentence.repeat_interleave(moments, 0)
        for layer in self.layers:
            nodes, edges, goal = layer(nodes, edges, goal, first + source, first + target, has_node)
        nodes = self.node_norm(nodes)
        token = goal + self.last_action(batch.last_action.flatten()) / 2
        token = token + self.graph_token(token[:, None], nodes, has_node[:, None])[:, 0]

        # Each word learns how the things that it names now stand, and so whether it is done.
        nodes = nodes.unflatten(0, (plans, moments))
        naming = grounded.naming.mean(1).mT
        gate, value = self.progress(nodes).transpose(1, 2).chunk(2, -1)
        counts = naming @ (gate - 2).sigmoid().flatten(2)
        means = naming @ value.flatten(2) / (naming.sum(-1, keepdim=True) + 0.5)
        parts = [part.unflatten(2, (moments, -1)) for part in (counts.log1p() * 2, means)]
        words = grounded.words[:, None] + self.word_progress(torch.cat(parts, -1).transpose(1, 2))
        has_word = batch.has_word.repeat_interleave(moments, 0)[:, None]
        words = self.word_norm(self.word_block(words.flatten(0, 1), has_word))
        state = token + self.fusion(token[:, None], words, has_word)[:, 0]
        return nodes, words.unflatten(0, (plans, moments)), state.unflatten(0, (plans, moments))

    def decode(
        self, batch: Batch, grounded: Grounded, nodes: Any, words: Any, states: Any
    ) -> Logits:
        """The subgoal predictor. `nodes` and `words` may be those of the last moment alone."""
        moments = states.shape[1]
        past = torch.ones(1, moments, moments, dtype=torch.bool, device=states.device).tril()
        tasks = self.task_encoder(states, past)
        action = self.action(self.action_decoder(states, past, memory=tasks))
        for_words, for_nodes = self.task(tasks[:, -nodes.shape[1] :, None]).chunk(2, -1)
        naming = grounded.naming / (grounded.naming.sum(-1, keepdim=True) + 0.5)
        focus = torch.einsum("brnl,btlk->btnrk", naming, self.focus(words + for_words)).flatten(3)
        scores = self.node(torch.cat([nodes, nodes * for_nodes, focus], -1)) * math.sqrt(8)
        scores = scores.masked_fill(~batch.has_node[:, None, :, None], _NEVER).mT
        return Logits(action[:, -nodes.shape[1] :], scores[:, :, :-1], scores[:, :, -1])
