"""The order in which a mission's items run, once its jumps are followed as ArduPilot's AP_Mission follows them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from auv_core.errors import InputError
from auv_core.missions.mavlink.items import MAX_ITEMS, Command, MissionItem

_FOR_EVER = -1  # as the number of times to jump


def in_running_order(items: Sequence[MissionItem]) -> Iterator[MissionItem]:
    """Every item but the jumps and their tags, as often as it runs."""
    targets = _targets(items)
    times_jumped: Counter[int] = Counter()
    index = 0
    for _ in range(MAX_ITEMS + 1):
        if index == len(items):
            return
        item = items[index]
        if index not in targets:
            if item.command != Command.JUMP_TAG:
                yield item
            index += 1
        elif item.param2 == _FOR_EVER and targets[index] <= index:
            raise InputError(f"{item.title} repeats for ever; give it a number of times")
        elif item.param2 == _FOR_EVER or times_jumped[index] < int(item.param2):
            times_jumped[index] += 1
            index = targets[index]
        else:
            times_jumped[index] = 0  # so a loop inside another runs in full each time
            index += 1
    raise InputError(f"its jumps make more than the limit of {MAX_ITEMS} mission items")


def _targets(items: Sequence[MissionItem]) -> dict[int, int]:
    """From the index of each jump to the index that it goes to."""
    numbered, tagged = defaultdict(list), defaultdict(list)
    for index, item in enumerate(items):
        numbered[item.number].append(index)
        if item.command == Command.JUMP_TAG:
            tagged[int(item.param1)].append(index)
    targets = {}
    for index, item in enumerate(items):
        if item.command in (Command.DO_JUMP, Command.DO_JUMP_TAG):
            name = int(item.param1)
            noun, found = ("number", numbered[name]) if item.command == Command.DO_JUMP else ("tag", tagged[name])
            if len(found) != 1:
                raise InputError(f"{item.title} goes to the {noun} {name}, which {len(found)} mission items have")
            targets[index] = found[0]
    return targets
