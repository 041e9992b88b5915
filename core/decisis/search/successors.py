"""Following supersessions, from old decisions to the ones in force."""

from collections.abc import Collection

from decisis.store.read.reader import Reader


def in_force(reader: Reader, superseded: Collection[str]) -> dict[str, dict[str, list[str]]]:
    """Map each decision to the last ones in its chain, each with the steps that lead to it."""
    successors: dict[str, list[str]] = {}
    wanted = set(superseded)
    while wanted:
        level = {found.id: found.superseded_by for found in reader.decisions(sorted(wanted))}
        successors |= level
        wanted = {id_ for later in level.values() for id_ in later} - successors.keys()
    return {id_: _ends(id_, successors) for id_ in superseded}


def _ends(start: str, successors: dict[str, list[str]]) -> dict[str, list[str]]:
    paths, queue = {start: list[str]()}, [start]
    for id_ in queue:
        for successor in successors.get(id_, ()):
            if successor not in paths:
                paths[successor] = [*paths[id_], id_]
                queue.append(successor)
    return {id_: path for id_, path in paths.items() if not successors.get(id_)}
