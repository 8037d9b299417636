from typing import List

VAT_PERCENT = 20


def with_vat(cents: int) -> int:
    return cents + cents * VAT_PERCENT // 100


def _old_discount(cents: int) -> int:
    return cents * 9 // 10


class Cart:
    def __init__(self, prices: List[int]) -> None:
        self.prices = prices

    def total(self) -> int:
        return with_vat(sum(self.prices))
