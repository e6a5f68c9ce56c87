"""Makes the help desk's database, with 120 tickets."""

import sqlite3
import sys

with sqlite3.connect(sys.argv[1]) as database:
    database.execute("create table tickets (id integer primary key, title, serial, closed, attachment)")
    for n in range(1, 121):
        title = f"Printer fault {n}" if n % 3 else f"打印机故障 {n}"
        attachment = f"日志 of {n}\n" if n in (2, 7, 42) else None
        database.execute("insert into tickets values (?, ?, ?, 0, ?)", (n, title, f"SN-{n * 37}", attachment))
