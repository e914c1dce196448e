# yaml-language-server: $schema=rubric.schema.json
title: "Card games: War and Magpie's Fate"
files: [war_game.py, magpie.py]
limits: {cpu_seconds: 2, memory_mb: 512}
criteria:
  - name: "War: dealing with split_array"
    points: 15
    checks: [test_war.py::test_split_*]
  - name: "War: playing a card with shift_forward"
    points: 15
    checks: [test_war.py::test_shift_*]
  - name: "War: whole games"
    points: 10
    checks: [test_war_games.py]
    hint: These games use your two functions, so get those right first.
  - name: "War: generated lists"
    points: 4
    checks: [test_war_generated.py]
  - name: "War: other lists"
    points: 6
    checks: [test_war_hidden.py]
    hidden: true

  - name: "Magpie: welcome and card values"
    points: 6
    checks: [test_magpie_opening.py::test_opening_*]
  - name: "Magpie: asking for the players"
    points: 6
    checks: [test_magpie_opening.py::test_players_*]
  - name: "Magpie: random games, refereed"
    points: 24
    checks: [test_magpie_refereed.py]
  # Only these two need draw_card(). Together they must stay at 15 points or less.
  - name: "Magpie: games with fixed cards"
    points: 10
    checks: [test_magpie_scripted.py]
  - name: "Magpie: more games with fixed cards"
    points: 4
    checks: [test_magpie_hidden.py]
    hidden: true
