"""Turns an export, the zip or folder that holds a class's submissions, into students' agents.

`intake` is the way in. For each export, `exports` groups the files by student, using `archives` to
list them and `naming` to tell whose they are. Then `unpacking` writes each student's folder.
`partners` turns the submissions of a team's students into one.
A hosted ladder's export is written by `class_zip`, and `teams` groups its files.
"""
