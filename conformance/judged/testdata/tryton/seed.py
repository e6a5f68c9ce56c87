"""Fills the database erp with 120 parties. The argument is trytond's configuration."""

import sys

from trytond.config import config

config.update_etc(sys.argv[1])

# These need the configuration.
from trytond.pool import Pool
from trytond.transaction import Transaction

pool = Pool("erp")
pool.init()
with Transaction().start("erp", 0):
    parties = pool.get("party.party").create(
        [{"name": f"Printer fault {n}" if n % 3 else f"打印机故障 {n}", "code": f"SN-{n * 37}"} for n in range(1, 121)]
    )
    pool.get("ir.attachment").create(
        [{"name": f"log-{n}.txt", "resource": str(parties[n - 1]), "data": f"日志 of {n}\n".encode()} for n in (7, 42)]
    )
    # Otherwise a wizard opens at each sign-in.
    wizard, users = pool.get("ir.module.config_wizard.item"), pool.get("res.user")
    wizard.write(wizard.search([]), {"state": "done"})
    users.write(users.search([]), {"actions": [("remove", [a.id for u in users.search([]) for a in u.actions])]})
