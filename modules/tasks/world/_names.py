"""How VirtualHome's run-together class names are said."""

_SPACED = """
    balance ball, bar soap, bathroom cabinet, bathroom counter, bell pepper, board game,
    bread slice, candy bar, ceiling fan, ceiling lamp, cell phone, chef knife, chinese food,
    chocolate syrup, closet drawer, coffee maker, coffee pot, coffee table, condiment bottle,
    condiment shaker, cooking pot, creamy buns, cutting board, dining table, dishwashing liquid,
    door jamb, face cream, frying pan, garbage can, hair product, kitchen cabinet, kitchen counter,
    kitchen counter drawer, kitchen table, knife block, light switch, living room, lotion bottle,
    minced meat, mouse mat, oven tray, paper towel, paper tray, photo frame, pound cake,
    power socket, remote control, soap set, sports ball, standing mirror, stove fan, table lamp,
    teddy bear, toilet paper, towel rack, wall lamp, wall phone, wall shelf, washing machine,
    water glass, whipped cream, wine glass
"""
_NAMES = {"".join(name.split()): " ".join(name.split()) for name in _SPACED.split(",")} | {
    "barsoap": "bar of soap",
    "bottlewater": "water bottle",
    "breadslice": "slice of bread",
    "clothespants": "pants",
    "clothespile": "pile of clothes",
    "clothesshirt": "shirt",
    "cpuscreen": "monitor",
    "cutleryfork": "fork",
    "cutleryknife": "knife",
    "dishbowl": "bowl",
    "pc": "PC",
    "tv": "TV",
    "tvstand": "TV stand",
    "wallpictureframe": "picture frame",
    "walltv": "wall TV",
    "washingsponge": "sponge",
}


def spoken_name(class_name: str) -> str:
    """ "kitchen table" for `kitchentable`. A name that is already in words stays as it is."""
    return _NAMES.get(class_name) or class_name.replace("_", " ")
