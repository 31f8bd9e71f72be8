"""A model beside an existing score, and within subgroups. `discover` and `validate` share it."""
