"""The colours of a confusion matrix's cells, in a figure and in the Review step."""

RIGHT = (0, 0.62, 0.45)
WRONG = (0.84, 0.37, 0)
EMPTY = (0.5, 0.5, 0.5, 0.1)
FAINTEST = 0.2
STRONGEST = 0.5  # with more, white figures are lost on it in the dark theme


def cell_colour(share_of_row: float, *, is_right: bool) -> tuple[float, ...]:
    """Red, green, blue and opacity, each from 0 to 1.

    Shaded by the share of its row, a rare class shows as clearly as a common one.
    """
    if share_of_row == 0:
        return EMPTY
    opacity = FAINTEST + (STRONGEST - FAINTEST) * share_of_row
    return *(RIGHT if is_right else WRONG), opacity
