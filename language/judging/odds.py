"""Weighing a chance by something that the model could not see."""


def scale_odds(chance: float, factor: float) -> float:
    return chance * factor / (chance * factor + 1 - chance)
