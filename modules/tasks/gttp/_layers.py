"""The network's building blocks."""

from typing import Any

import torch
from torch import nn

_HEADS = 4


def mlp(given: int, hidden: int, made: int) -> Any:
    return nn.Sequential(nn.Linear(given, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, made))


def positions(count: int, width: int, like: Any) -> Any:
    rates = 200.0 ** -torch.linspace(0, 1, width // 2, device=like.device)
    angles = torch.arange(count, device=like.device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


class Attention(nn.Module):  # type: ignore[misc]
    """With a `reach`, each head also learns which distances, up to that one, it prefers."""

    def __init__(self, width: int, reach: int = 0) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(width, width), nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.reach = reach
        offsets = torch.arange(-reach, reach + 1.0)
        nearby = -offsets.abs() / 8
        start = [nearby, nearby - (offsets >= 0) / 2, nearby - (offsets <= 0) / 2, 0 * nearby]
        self.distance = nn.Parameter(torch.stack(start))

    def forward(self, asking: Any, memory: Any, allowed: Any) -> Any:
        parts = self.query(asking), *self.key_value(memory).chunk(2, -1)
        query, key, value = (part.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for part in parts)
        scores = query @ key.mT / query.shape[-1] ** 0.5 + (~allowed[:, None]) * -1e4
        if self.reach:
            order = torch.arange(memory.shape[1], device=memory.device)
            apart = (order - order[:, None]).clamp(-self.reach, self.reach) + self.reach
            scores = scores + 4 * self.distance[:, apart]
        return self.out((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))


class Block(nn.Module):  # type: ignore[misc]
    """A transformer layer. It attends to itself, or to a `memory` of the same length."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.first, self.second = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = Attention(width, reach)
        self.feed = mlp(width, 2 * width, width)

    def forward(self, tokens: Any, allowed: Any, memory: Any = None) -> Any:
        normed = self.first(tokens)
        memory = normed if memory is None else self.first(memory)
        tokens = tokens + self.attention(normed, memory, allowed)
        return tokens + self.feed(self.second(tokens))


class GraphLayer(nn.Module):  # type: ignore[misc]
    """The three updates of a graph network: edges, then nodes, then the global feature."""

    def __init__(self, width: int, edge_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        # A linear map of a concatenation is a sum of maps, and nodes are fewer than edges.
        self.as_source, self.as_target = (nn.Linear(width, 2 * edge_width) for _ in range(2))
        self.edge_in = nn.Linear(edge_width, 2 * edge_width, bias=False)
        self.edge_out = nn.Linear(2 * edge_width, edge_width)
        self.goal_in = nn.Linear(width, 2 * edge_width + width, bias=False)
        self.own = nn.Linear(width, width)
        self.above, self.below = (nn.Linear(2 * edge_width, width, bias=False) for _ in range(2))
        self.node_out = nn.Linear(width, width)
        self.goal = mlp(2 * width, width, width)

    def forward(
        self, nodes: Any, edges: Any, goal: Any, source: Any, target: Any, has_node: Any
    ) -> tuple[Any, Any, Any]:
        normed = self.norm(nodes)
        for_edges, for_nodes = self.goal_in(goal)[:, None].tensor_split([2 * edges.shape[1]], -1)
        hidden = (self.as_source(normed) + for_edges).flatten(0, 1).index_select(0, source)
        hidden = hidden + self.as_target(normed).flatten(0, 1).index_select(0, target)
        messages = (hidden + self.edge_in(edges)).relu_()
        # What a node rests on is averaged apart from what it bears, which would drown it.
        below, above = (_mean(messages, end, nodes.shape[:2]) for end in (source, target))
        hidden = self.own(normed) + self.below(below) + self.above(above) + for_nodes
        nodes = nodes + self.node_out(hidden.relu_())
        mean = (has_node / has_node.sum(1, keepdim=True))[:, None] @ nodes
        goal = goal + self.goal(torch.cat([goal, mean[:, 0]], -1))
        return nodes, edges + self.edge_out(messages), goal


def _mean(messages: Any, node: Any, shape: Any) -> Any:
    counts = torch.bincount(node, minlength=shape.numel()).clamp(min=1)[:, None]
    sums = messages.new_zeros(shape.numel(), messages.shape[1]).index_add_(0, node, messages)
    return (sums / counts).unflatten(0, shape)
