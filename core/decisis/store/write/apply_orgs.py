"""Applying the operations on an org itself: its settings, members and teams."""

from sqlalchemy import bindparam, select

from decisis.model.scopes import team_audience
from decisis.model.trail import operations as ops
from decisis.model.trail.entries import Head
from decisis.store.db.prepared import Prepared
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import members, orgs, teams

_THE_ORG = orgs.update().where(orgs.c.org == ORG)
_MOVE_HEAD = Prepared(_THE_ORG.values({name: bindparam(name) for name in Head._fields}))


def change(rows: Rows, operation: ops.Operation) -> None:
    frame = operation.frame()
    the_member = (members.c.org == ORG, members.c.id == operation.id)
    match operation:
        case ops.CreateOrg():
            rows.insert(orgs, {**Head()._asdict(), "settings": frame["settings"], "plugins": {}})
        case ops.ConfigureOrg():
            rows.run(_THE_ORG, settings=frame["settings"])
        case ops.ConfigurePlugin():
            plugins = rows.run(select(orgs.c.plugins).where(orgs.c.org == ORG)).scalar_one()
            rows.run(_THE_ORG, plugins=plugins | {operation.id: frame["choice"]})
        case ops.PutMember():
            if not rows.run(members.update().where(*the_member), **frame).rowcount:
                rows.insert(members, {"id": operation.id, **frame})
        case ops.RemoveMember():
            rows.run(members.delete().where(*the_member))
        case ops.CreateTeam():
            audience = team_audience(operation.name, operation.id)
            rows.insert(teams, {"name": operation.name, "audience": audience})
        case ops.RemoveTeam():
            _remove_team(rows, team_audience(operation.name, operation.id))


def move_head(rows: Rows, head: Head) -> None:
    rows.all(_MOVE_HEAD, **head._asdict())


def _remove_team(rows: Rows, audience: str) -> None:
    rows.run(teams.delete().where(teams.c.org == ORG, teams.c.audience == audience))
    for member in rows.run(select(members).where(members.c.org == ORG)).all():
        if audience in member.teams:
            update = members.update().where(members.c.org == ORG, members.c.id == member.id)
            rows.run(update, teams=[team for team in member.teams if team != audience])
