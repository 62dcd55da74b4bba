"""All that is kept: one module for each subject, with its tables and the functions that read and write them.

Every function takes a `Workspace` (or, for what belongs to none, the `Store`). A table follows three conventions:

- It has a `workspace` column, which every query names.
- What is private goes into the one `sealed` column of a `SealedRow`, so that key rotation finds it.
- If it has a `site` column, `forget` removes the site's rows, unless its `__table_args__` are `OUTLIVES_SITE`.

A change to a table needs a revision in `migrations/versions`, numbered after the last.
"""
