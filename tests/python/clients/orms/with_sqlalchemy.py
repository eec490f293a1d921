"""The job of test_orms.py, by SQLAlchemy's ORM."""

import sys

from sqlalchemy import Boolean, Column, ForeignKey, Integer, String, create_engine, event
from sqlalchemy.dialects.sqlite import DATETIME
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, declarative_base, relationship

engine = create_engine(f"sqlite:///{sys.argv[1]}")


@event.listens_for(engine, "connect")
def load(connection, _record):
    connection.enable_load_extension(True)
    connection.load_extension(sys.argv[2])


class Note:
    __table_args__ = {"implicit_returning": False}  # noqa: RUF012


Base = declarative_base(cls=Note)


class Author(Base):
    __tablename__ = "author"
    id = Column(Integer, primary_key=True)
    name = Column(String)


class Book(Base):
    __tablename__ = "book"
    id = Column(Integer, primary_key=True)
    title = Column(String)
    author_id = Column(ForeignKey("author.id"))
    author = relationship(Author)
    pages = Column(Integer)
    read_at = Column(DATETIME(regexp=r"(\d+)-(\d+)-(\d+)T(\d+):(\d+):(\d+)"))
    lent = Column(Boolean)


class Plant(Base):
    __tablename__ = "plant"
    rowid = Column(Integer, primary_key=True)
    name = Column(String)
    height = Column(Integer)


Base.metadata.create_all(engine)
with Session(engine) as session:
    joyce = Author(name="Joyce")
    books = [Book(title=title, author=joyce, pages=1) for title in ("Dubliners", "Exiles")]
    session.add_all(books)
    session.commit()
    print("created", *(book.id for book in books))
    try:
        session.add(Book(title="Blank", pages=0))
        session.commit()
    except IntegrityError:
        session.rollback()
        print("refused 0 pages")

    emma = session.get(Book, 7)
    print("read", emma.title, f"{emma.read_at:%H:%M}", emma.pages)
    emma.lent = True
    books[0].pages = 152
    session.delete(books[1])
    session.commit()
    print("joined", *session.query(Book.title, Author.name).join(Book.author).one())

    kale = session.query(Plant).one()
    print("plants", kale.name, kale.height)
    kale.height += 1
    session.add(Plant(name="Leek", height=1))
    session.commit()
