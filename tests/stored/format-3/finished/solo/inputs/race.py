PLAYERS = 1
GOAL = 12


def start(random):
    return tuple(random.randrange(4) for _ in range(PLAYERS)), 0, False, 0


def turn(position):
    return -1 if position[2] else position[1]


def legal_moves(position):
    return [0, 5] if position[2] else ["walk", "leap"]


def probability(position, outcome):
    return 0.75 if outcome == 0 else 0.25


def play(position, move):
    places, seat, _, turns = position
    if move == "leap":
        return places, seat, True, turns
    moved = tuple(place + (1 if move == "walk" else move) * (at == seat) for at, place in enumerate(places))
    return moved, (seat + 1) % PLAYERS, False, turns + 1


def result(position):
    places = position[0]
    if max(places) < GOAL:
        return None
    if PLAYERS == 2:
        return 1 if places[0] > places[1] else -1
    return 100 - position[3] if PLAYERS == 1 else places


def features(position, seat):
    place = position[0][seat]
    return {"place": place, "leap": (position[2] and position[1] == seat) * (1 + place % 3)}


def diagram(position):
    return "\n".join("." * place + "@" for place in position[0])
