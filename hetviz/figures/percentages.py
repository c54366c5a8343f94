"""Shares and chances as text."""


def percent(share: float) -> str:
    """To one decimal. Only never is 0%, and only always is 100%."""
    text = f"{100 * share:.1f}".removesuffix(".0")
    if text == "0" and share > 0:
        return "< 0.1%"
    if text == "100" and share < 1:
        return "> 99.9%"
    return f"{text}%"
