- id: decisis-check
  name: decisis check
  description: Show the decisions that govern the changed files, and problems in the records.
  entry: decisis check
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
