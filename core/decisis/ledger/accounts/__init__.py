"""Use cases for an org's settings, members, teams, invitations and tokens."""
