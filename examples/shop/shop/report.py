class Visits:
    def __init__(self, days):
        self.days = days

    def total(self):
        return sum(self.days)


def revenue(orders):
    return sum(order.total() for order in orders.values())


def traffic(pages):
    return max(page.total() for page in pages.values())
