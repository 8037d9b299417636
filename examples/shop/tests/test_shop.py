import unittest

from shop import Cart
from shop.report import Visits, revenue, traffic


class ShopTest(unittest.TestCase):
    def test_cart(self):
        self.assertEqual(Cart([100, 150]).total(), 300)

    def test_revenue(self):
        self.assertEqual(revenue({"a": Cart([100]), "b": Cart([200])}), 360)

    def test_traffic(self):
        self.assertEqual(traffic({"home": Visits([1, 2]), "help": Visits([1])}), 3)
