"""SQLAlchemy and Alembic, told nothing of widecol, create, migrate, inspect and use its tables."""

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql

from events import assert_sound

Base = orm.declarative_base()


class Customer(Base):
    __tablename__ = "customers"
    id = sa.Column(sa.Integer, sa.Identity(), primary_key=True)
    email = sa.Column(sa.String(80), nullable=False, unique=True)
    profile = sa.Column(postgresql.JSONB)
    version = sa.Column(sa.Integer, nullable=False)
    orders = orm.relationship("Order", order_by="Order.number", cascade="all, delete-orphan",
                              passive_deletes=True)
    __mapper_args__ = {"version_id_col": version}


class Order(Base):
    __tablename__ = "orders"
    customer_id = sa.Column(sa.ForeignKey(Customer.id, ondelete="CASCADE"), primary_key=True)
    number = sa.Column(sa.Integer, primary_key=True)
    cents = sa.Column(sa.Integer, nullable=False, index=True)


@pytest.fixture
def engine(db):
    """On a database with 50 customers, each with three orders."""
    db.execute(f"ALTER DATABASE {db.database} SET default_table_access_method = widecol")
    engine = sa.create_engine("postgresql+psycopg2://", future=True,
                              creator=lambda: transactional(db.another().connection))
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session, session.begin():
        session.add_all(
            Customer(email=f"{n}@example.com", profile={"level": n % 5},
                     orders=[Order(number=i, cents=100 * n + i) for i in range(3)])
            for n in range(50))
    db.execute("SELECT widecol.flush('customers'), widecol.flush('orders')")
    yield engine
    for table in Base.metadata.tables:
        assert_sound(db, table)
    Base.metadata.drop_all(engine)
    engine.dispose()


def transactional(connection):
    connection.autocommit = False
    return connection


def customer(number):
    return sa.select(Customer).filter_by(email=f"{number}@example.com")


def test_objects(engine):
    with orm.Session(engine) as session, orm.Session(engine) as rival:
        stale = rival.scalar(customer(7))
        seventh = session.scalar(customer(7).with_for_update())
        assert [order.cents for order in seventh.orders] == [700, 701, 702]
        assert rival.scalar(customer(7).with_for_update(skip_locked=True)) is None
        seventh.profile = {"level": 9}
        del seventh.orders[0]
        session.delete(session.scalar(customer(8)))
        with pytest.raises(sa.exc.IntegrityError), session.begin_nested():
            session.add(Customer(email="9@example.com"))
        upsert = postgresql.insert(Order).values(customer_id=seventh.id, number=1, cents=0)
        session.execute(upsert.on_conflict_do_update(index_elements=Order.__table__.primary_key,
                                                     set_={"cents": Order.cents + 1000}))
        session.commit()

        stale.profile = None
        with pytest.raises(orm.exc.StaleDataError):
            rival.commit()
        assert session.scalar(sa.select(sa.func.count(Order.number))) == 146
        assert session.execute(
            sa.select(Customer.email, sa.func.sum(Order.cents)).join(Customer.orders)
            .where(Customer.profile["level"].as_integer() == 9).group_by(Customer.id)
        ).all() == [("7@example.com", 2403)]


def test_migrations(engine):
    with engine.begin() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, Base.metadata) == []
        change = Operations(context)
        change.add_column("orders", sa.Column("state", sa.Text, server_default="new"))
        change.alter_column("orders", "number", type_=sa.BigInteger, new_column_name="serial")
        change.drop_constraint("orders_pkey", "orders")
        change.create_primary_key("orders_pkey", "orders", ["cents"])
        change.create_unique_constraint("one_serial", "orders", ["customer_id", "serial"])
        change.drop_index("ix_orders_cents")
        change.drop_column("customers", "profile")

    with engine.connect() as connection:
        orders = sa.Table("orders", sa.MetaData(), autoload_with=connection)
        assert orders.primary_key.columns.keys() == ["cents"]
        assert [key.target_fullname for key in orders.foreign_keys] == ["customers.id"]
        assert [unique["column_names"] for unique in sa.inspect(connection)
                .get_unique_constraints("orders")] == [["customer_id", "serial"]]
        assert connection.execute(orders.select().filter_by(cents=702)).all() == [
            (8, 2, 702, "new")]
