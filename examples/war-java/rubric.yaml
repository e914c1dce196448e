title: Card games in Java
files: [War.java, Magpie.java]
criteria:
  - name: Dealing with splitArray
    points: 15
    checks: ["WarTest.java::split*"]
  - name: Playing a card with shiftForward
    points: 15
    checks: ["WarTest.java::shift*"]
    forbid: [arraycopy, Collections.rotate]
  - name: Other arrays
    points: 5
    checks: ["WarTest.java::other*"]
    hidden: true
  - name: Magpie's Fate
    points: 15
    checks: [test_magpie.py]
