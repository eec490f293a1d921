"""The job of test_orms.py, by Django's ORM."""

import sys

import django
from django.conf import settings
from django.db import IntegrityError, models, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    USE_TZ=True,
)
django.setup()


@receiver(connection_created)
def load(connection, **_):
    connection.connection.enable_load_extension(True)
    connection.connection.load_extension(sys.argv[2])
    connection.features.can_return_columns_from_insert = False


def table(name):
    return type("Meta", (), {"app_label": "library", "db_table": name, "managed": False})


class Author(models.Model):
    Meta = table("author")
    name = models.TextField()


class Book(models.Model):
    Meta = table("book")
    title = models.TextField()
    author = models.ForeignKey(Author, models.CASCADE, null=True)
    pages = models.IntegerField(null=True)
    read_at = models.DateTimeField(null=True)
    lent = models.BooleanField(null=True)


class Plant(models.Model):
    Meta = table("plant")
    rowid = models.AutoField(primary_key=True)
    name = models.TextField()
    height = models.IntegerField()


with transaction.atomic():
    joyce = Author.objects.create(name="Joyce")
    books = [joyce.book_set.create(title=title, pages=1) for title in ("Dubliners", "Exiles")]
    print("created", *(book.id for book in books))
    try:
        with transaction.atomic():
            Book.objects.create(title="Blank", pages=0)
    except IntegrityError:
        print("refused 0 pages")

emma = Book.objects.get(pk=7)
print("read", emma.title, f"{emma.read_at:%H:%M}", emma.pages)
emma.lent = True
emma.save()
Book.objects.filter(title="Dubliners").update(pages=models.F("pages") + 151)
books[1].delete()
print("joined", *Book.objects.values_list("title", "author__name").get(author__name="Joyce"))

kale = Plant.objects.get()
print("plants", kale.name, kale.height)
kale.height += 1
kale.save()
Plant.objects.bulk_create([Plant(name="Leek", height=1)])
