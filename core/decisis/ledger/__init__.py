"""The use cases: functions from a request model to a reply model, each run for one viewer."""
