"""A case: its originals, the examiner's work, the program's results and the audit trail.

Open one with `file.Case`, and change it with the functions of `edits`. `records` defines what is stored and `store` how
it is stored. `findings` derives opinions and groups from the records, `figures` cuts and measures pictures,
`collections` searches other case files, and `review` covers the second examiner and all that leaves the laboratory.
"""
