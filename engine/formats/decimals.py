"""Decimal numbers of any length, as people write them."""

from decimal import Decimal, InvalidOperation

from engine.errors import UserError

MOST_CHARACTERS = 100_000
_QUOTED_CHARACTERS = 40


def read_decimal(text: str, name: str) -> Decimal:
    """Long numbers come broken over lines, and those from web pages with a typographic minus."""
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"{name} is longer than the limit of {MOST_CHARACTERS:,} characters")
    try:
        number = Decimal("".join(text.split()).replace("\N{MINUS SIGN}", "-"))
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite():
        advice = ", with no commas" * ("," in text)
        raise UserError(f"{name} must be a number{advice}, not {quoted(text)}")
    return number


def quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}...")
