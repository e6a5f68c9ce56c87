"""A help desk over SQLite. All that a person does goes over Streamlit's socket."""

import os
import sqlite3

import streamlit as st


def run(statement, *values):
    with sqlite3.connect(os.environ["APP_DIR"] + "/db.sqlite3") as database:
        return database.execute(statement, values).fetchall()


def rename(number):
    run("update tickets set title = ? where id = ?", st.session_state.title, number)


st.title("Help desk")
tickets = run("select * from tickets where instr(title, ?) order by id", st.text_input("Search"))
st.caption(f"{len(tickets)} tickets")
for number, title, serial, closed, attachment in tickets[:5]:
    text, state, delete, download = st.columns(4)
    text.write(f"{title} ({serial})")
    toggle = ("update tickets set closed = not closed where id = ?", number)
    state.checkbox("Closed", bool(closed), key=f"closed {number}", on_change=run, args=toggle)
    delete.button("Delete", key=f"delete {number}", on_click=run, args=("delete from tickets where id = ?", number))
    if attachment:
        download.download_button("Attachment", attachment, f"log-{number}.txt", key=f"attachment {number}")
if len(tickets) == 1:
    with st.form("rename"):
        st.text_input("New title", key="title")
        st.form_submit_button("Rename", on_click=rename, args=(tickets[0][0],))
st.dataframe([{"Title": ticket[1], "Closed": bool(ticket[3])} for ticket in tickets])
