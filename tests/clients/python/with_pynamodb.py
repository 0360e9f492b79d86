"""Accounts with optimistic locking, an index, expiry and a transfer."""

import os
from datetime import timedelta

import pynamodb
from pynamodb.attributes import NumberAttribute, TTLAttribute, UnicodeAttribute, VersionAttribute
from pynamodb.connection import Connection
from pynamodb.exceptions import PutError
from pynamodb.indexes import AllProjection, GlobalSecondaryIndex
from pynamodb.models import Model
from pynamodb.transactions import TransactGet, TransactWrite

ENDPOINT = os.environ["CLEAVE_ENDPOINT"]


class ByBranch(GlobalSecondaryIndex):
    class Meta:
        projection = AllProjection()
        read_capacity_units = write_capacity_units = 1

    branch = UnicodeAttribute(hash_key=True)
    balance = NumberAttribute(range_key=True)


class Account(Model):
    class Meta:
        table_name = "accounts"
        host = ENDPOINT
        read_capacity_units = write_capacity_units = 1

    number = NumberAttribute(hash_key=True)
    branch = UnicodeAttribute()
    balance = NumberAttribute()
    expires = TTLAttribute(null=True)
    version = VersionAttribute()
    by_branch = ByBranch()


Account.create_table(wait=True)
for number in range(5):
    Account(number, branch="north", balance=100, expires=timedelta(days=1)).save()

first, stale, second = Account.get(0), Account.get(0), Account.get(1)
with TransactWrite(connection=Connection(host=ENDPOINT)) as transfer:
    transfer.update(first, [Account.balance.add(-30)], condition=Account.balance >= 30)
    transfer.update(second, [Account.balance.add(30)])
try:
    stale.save()
    raise AssertionError("a stale version was saved")
except PutError as error:
    assert error.cause_response_code == "ConditionalCheckFailedException"

with TransactGet(connection=Connection(host=ENDPOINT)) as snapshot:
    accounts = [snapshot.get(Account, number) for number in (0, 1)]
assert [account.get().balance for account in accounts] == [70, 130]
richest = Account.by_branch.query("north", scan_index_forward=False, page_size=2)
assert [account.balance for account in richest] == [130, 100, 100, 100, 70]
assert len(list(Account.batch_get([0, 1, 99]))) == 2
assert Account.count() == 5

Account.delete_table()
print("PynamoDB", pynamodb.__version__)
