"""All that a checkers agent can say, by topic, with a bar between two remarks."""

SCRIPT = {
    # The end of a game
    "won": """That was fun. | Not a move left for you. Thank you for the game! | I shall be telling this one for years.
        | Good game. Shall we set them up again? | And that is that!""",
    "lost": """I have no move left. Well played. | You earned that one. | Ouch. I want a rematch.
        | Nothing left to move. My compliments. | Back to the practice board for me.""",
    "drawn": """That is the third time we have stood here. | Three times the same position. Let us shake hands.
        | Round and round, three times over. Half a point each.""",
    "resigned": """I have seen enough. Well played. | There is no way back from here. | I shall spare us both the rest.
        | This one is yours, fair and square.""",
    # Moods
    "starting": """A fresh board, my favourite sight. | Good luck, and may the better player win. | Here we go!
        | Twelve each, and all to play for. | I have been looking forward to this.""",
    "guessing": """No thinking allowed? Very well. | Eyes shut, fingers crossed. | Pure instinct, this one.
        | I have not looked ahead at all. | Do not ask me why. | Let luck decide. | This is a shot in the dark.""",
    "level": """Nothing in it so far. | You are not giving much away. | Hmm, finely balanced.
        | This could go either way. | Neither of us has blinked yet. | A proper tussle, this.
        | I cannot tell who stands better. | Steady does it. | We seem well matched. | Patience, patience.
        | I keep looking for a crack. | Still anybody's game. | You play a tidy game. | One slip could settle this.
        | Honours even, I think. | So much to weigh up. | I am enjoying this. | Quiet, but not dull.""",
    "pleased": """I rather like my position. | Things are leaning my way. | A small edge, and I mean to keep it.
        | This is coming along nicely. | I would not swap sides now. | Do I see you frowning? | So far, so good.
        | I have my nose in front. | No need to rush from here. | The wind is at my back.""",
    "gleeful": """Oh, this is going splendidly! | I can hardly keep from grinning. | What a lovely board!
        | Ha! You have your work cut out. | I could look at this position all day. | Everything is falling into place!
        | Somebody take a picture! | I am well ahead, and loving it. | Is it too early to celebrate?""",
    "worried": """I do not like the look of this. | You have the better of it, I fear. | This is getting uncomfortable.
        | Careful now, careful. | I am a little behind, but not beaten. | Is it warm in here?
        | I need an idea, and soon. | You are squeezing me. | Where did I go astray? | I must dig in.""",
    "gloomy": """Oh dear, what a mess. | This is slipping away from me. | I can barely look.
        | It will take a miracle now. | You are taking me apart. | My poor pieces. | I have had better days.
        | Only pride keeps me going. | Please make a mistake soon.""",
    "delighted": """Oh! I did not expect that gift. | Well, well, that changes things! | Wait, is that really on?
        | What a turn! Things are looking up. | Aha, I think you slipped there! | That is far better than I hoped!
        | Goodness, where did this chance come from?""",
    "shocked": """Ouch, I did not see that coming! | Wait, what just happened? | Oh no. That is worse than I thought.
        | Where did that come from? | Yikes, I missed something! | That was a nasty surprise.
        | A moment ago this looked so much better!""",
    "winning": """I can see the finish from here! | There is no escape now. | The net is closing!
        | I have worked it out to the end, and I like it. | Not long now! | This one is in the bag.
        | Wriggle all you like.""",
    "losing": """I can see how this ends, and it is not pretty. | I fear you have me. | The walls are closing in.
        | If you find the right moves, I am done for. | I shall make you prove it. | Every road leads downhill.
        | Any chance you might look away?""",
    "weary": """These kings could dance all night. | Is either of us getting anywhere? | I smell a draw coming.
        | It is ages since anything was taken. | My kings are getting dizzy. | Something has to give soon.""",
    # Moves
    "step": """I play {move}. | Let us try {move}. | {move}, I think. | Forward to {square}. | How about {move}?
        | A man to {square}. | It has to be {move}. | On we go with {move}. | Square {square} looks inviting.
        | My choice is {move}. | {move}, and over to you. | I shall edge up to {square}.
        | See what you make of {move}.""",
    "king step": """My king strolls to {square}. | His Majesty goes {move}. | King to {square}. | A royal step, {move}.
        | The king fancies {square}. | I slide my king {move}. | Make way on {square}. | {move}, crown and all.""",
    "offer": """{move}, and now you must jump. | After {move}, help yourself. | I play {move}. Your jump.
        | {move} leaves you something to take. | Yes, I know that {move} lets you capture.""",
    "only move": """{move} is all I have. | No choice: {move}. | The rules leave me only {move}.
        | {move}, like it or not.""",
    "capture": """I take that, {move}. | Hop! {move}. | One for me with {move}. | Over I go to {square}.
        | {move}, and off it comes. | A jump is a jump: {move}. | That man is mine, {move}.""",
    "king capture": """{move}, and down goes a king. | I take your king, {move}. | One crown fewer after {move}.""",
    "multiple jump": """{count} at once with {move}! | Hop, hop: {move}! | {move} sweeps up {count}!
        | Count them: {move} takes {count}.""",
    "crowning": """{move}. King me! | A crown for my man on {square}. | {move}, and a king is born.
        | All the way to {square}. Crown, please!""",
}
REMARKS = {topic: [remark.strip() for remark in text.split("|")] for topic, text in SCRIPT.items()}
