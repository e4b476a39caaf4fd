"""A small floor. Corridor A runs on into B, with D off to the right; B bends right into C."""

from modules.services.wayfinding.behaviours import BehaviourMap

CORRIDORS = {  # The doors on the left and right at each position, going up or away.
    "A": [("lab", "office 21"), (None, None), ("Omar's office", "restroom"), (None, None)],
    "B": [(None, None), ("office 3", "Lisa's office"), ("archive", "kitchenette"), (None, None)],
    "C": [(None, None), ("gym", None), ("store", None), (None, None)],
    "D": [(None, None), ("library", None), (None, "workshop")],
}
JOINTS = [
    ("A3+", "sp", "B0+"), ("B0-", "sp", "A3-"), ("A3+", "rt", "D0+"), ("D0-", "lt", "A3-"),
    ("B0-", "lt", "D0+"), ("D0-", "rt", "B0+"), ("B3+", "rt", "C0+"), ("C0-", "lt", "B3-"),
    ("kitchenette", "oio", "pantry"), ("pantry", "oio", "kitchenette"),
    ("C3+", "sp", "studio"), ("studio", "sp", "C3-"), ("A1+", "ta", "A1-"),
]  # fmt: skip


def floor():
    edges, rooms = list(JOINTS), {"pantry", "studio"}
    for name, doors in CORRIDORS.items():
        for position, (left, right) in enumerate(doors):
            up, down = f"{name}{position}+", f"{name}{position}-"
            if position:
                before = f"{name}{position - 1}"
                edges += [(f"{before}+", "cf", up), (down, "cf", f"{before}-")]
            for room, one, other in ((left, up, down), (right, down, up)):
                if room:
                    rooms.add(room)
                    edges += [(one, "iol", room), (room, "ool", one)]
                    edges += [(other, "ior", room), (room, "oor", other)]
            if left and right and right != "kitchenette":
                edges += [(left, "oio", right), (right, "oio", left)]
    return BehaviourMap(
        rooms,
        edges,
        landmarks={"A3+": ["printer"], "B0-": ["printer"], "D0-": ["printer"]},
        edge_landmarks={("B1+", "cf"): ["plant"], ("B2-", "cf"): ["plant"]},
    )
