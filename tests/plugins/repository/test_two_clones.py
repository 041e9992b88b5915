"""Two people edit, run commands, switch branches and merge. They end up agreeing, with no loss."""

import random

import pytest

COMPARED = ("id", "question", "because", "status", "author", "tags", "supersedes", "superseded_by")


class Person:
    """Changes only their own decisions, so that git can merge without a conflict."""

    def __init__(self, clone, chance):
        self.clone, self.chance, self.expected, self.count = clone, chance, {}, 0

    def word(self):
        self.count += 1
        return f"{self.clone.member}{self.count}"

    def own(self):
        ids = [id_ for id_, d in self.expected.items() if d["status"] == "accepted"]
        return self.chance.choice(ids) if ids else self.record()

    def file(self, id_):
        return self.clone.json("show", id_)["source"]

    def note(self, made):
        self.expected[made["id"]] = {
            k: made[k] for k in ("question", "because", "status", "author")
        }
        return made["id"]

    def record(self):
        return self.note(self.clone.record(f"Which {self.word()}?"))

    def supersede(self):
        old = self.own()
        self.note(self.clone.json("supersede", old, f"Now {self.word()}?", "--because", "Newer."))
        self.expected[old]["status"] = "superseded"

    def deprecate(self):
        self.note(self.clone.json("deprecate", self.own()))

    def amend(self):
        self.note(self.clone.json("amend", self.own(), "--because", f"For {self.word()}."))

    def edit(self):
        file, because = self.file(id_ := self.own()), f"By hand {self.word()}."
        self.clone.write(
            {file: self.clone.read(file).replace(self.expected[id_]["because"], because)}
        )
        self.expected[id_]["because"] = because

    def renumber(self):
        file = self.clone.folder / self.file(self.own())
        file.rename(file.with_name(f"{self.chance.randrange(2, 9):04}-{self.word()}.md"))

    def try_on_a_branch(self):
        old = self.own()
        self.clone.commit()
        self.clone.git("switch", "-c", self.word())
        self.clone.run("supersede", old, "Abandoned?", "--because", "A whim.")
        self.clone.commit()
        self.clone.git("switch", "main")

    def pull(self, other):
        self.clone.commit()
        other.clone.commit()
        self.clone.git("pull", "--no-rebase", "--no-edit", other.clone.folder, "main")

    def view(self):
        return {d["id"]: {name: d[name] for name in COMPARED} for d in self.clone.decisions()}


@pytest.mark.parametrize("seed", range(3))
def test_both_agree_and_nothing_is_lost(ann, seed):
    chance = random.Random(seed)
    people = [Person(ann, chance), Person(ann.clone("bo"), chance)]
    acts = ["record", "supersede", "deprecate", "amend", "edit", "renumber", "try_on_a_branch"]
    for _ in range(16):
        one, other = chance.sample(people, 2)
        getattr(one, chance.choice(acts))()
        if chance.random() < 0.3:
            one.pull(other)
    one.pull(other)
    other.pull(one)

    expected, seen = one.expected | other.expected, one.view()
    assert seen == other.view() == Person(ann.clone("cy"), chance).view()
    assert len(seen) == len(expected) + 1
    assert {id_: {k: seen[id_][k] for k in fields} for id_, fields in expected.items()} == expected
    for person in people:
        person.clone.run("trail", "verify")
