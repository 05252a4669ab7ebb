# Pig, a game of dice, played once. Any program in any language can stand here.
#
# On stdin: the seed; then a line for each weight, with the first player's value, the second's, and its name.
# The last line on stdout: 1 if the first player wins, -1 if the second does, or 0; then, if you like, a record.

NR == 1 { state = $1 % 2147483646 + 1; next }
{ weight[0, $3] = $1; weight[1, $3] = $2 }

# Take all chance from the seed. The two games of a pair have the same one, so luck partly cancels.
function roll() {
    state = state * 48271 % 2147483647
    return 1 + int(6 * state / 2147483647)
}

function turn_points(mover,    total, pips, enough) {
    enough = weight[mover, "hold_at"] + weight[mover, "per_point_behind"] * (score[1 - mover] - score[mover])
    while ((pips = roll()) != 1) {
        total += pips
        if (total >= enough || score[mover] + total >= 100) return total
    }
    return 0
}

END {
    for (mover = 0; score[0] < 100 && score[1] < 100; mover = 1 - mover) {
        score[mover] += turn_points(mover)
        record = record " " score[mover]
    }
    print (score[0] >= 100 ? 1 : -1) record
}
