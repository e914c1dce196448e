"""Run a question's visible checks inside the student's own Jupyter. Start at `question`.

Nothing here decides a grade. It needs only the standard library and the files of a handout.
"""
