"""Dumps, saves or restores a SQLite database that is in use: store.py ACTION FILE."""

import sqlite3
import sys

action, path = sys.argv[1:]
database = sqlite3.connect(path, timeout=60)
if action == "save":
    database.backup(sqlite3.connect(path + ".saved"))
elif action == "restore":
    sqlite3.connect(path + ".saved").backup(database)
else:
    sys.stdout.reconfigure(encoding="utf-8")
    database.execute("begin")
    tables = database.execute("select name from sqlite_master where type = 'table' and name not like 'sqlite_%'")
    for (table,) in tables.fetchall():
        rows = database.execute(f'select * from "{table}"')
        for row in rows:
            print("\t".join([table, *(f"{column[0]}={value!r}" for column, value in zip(rows.description, row))]))
