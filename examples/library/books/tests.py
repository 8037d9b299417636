from django.test import TestCase

from books.models import Author, Book


class ShelfTest(TestCase):
    def test_shelf_names_the_author(self):
        Book.objects.create(title="Emma", author=Author.objects.create(full_name="Jane Austen"))
        self.assertContains(self.client.get("/"), "Emma, by Jane Austen")
