"""All that is kept: one module for each subject, with the functions that read and write it. No SQL stands elsewhere.

Every function takes a `Workspace` (or, for what belongs to none, the `Store`). They speak plain SQL, through `sql`.
`tables` declares the schema with SQLModel, and is imported only to create, migrate or copy it. Three conventions:

- A table has a `workspace` column, which every query names.
- What is private goes into its one `sealed` column, so that key rotation finds it.
- If it has a `site` column, `forget` removes the site's rows, unless its `__table_args__` are `OUTLIVES_SITE`.

A change to a table needs a revision in `migrations/versions`, numbered after the last.
"""
