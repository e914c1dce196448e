"""Which pairs are found, and which are not."""

import re

import pytest
from programs import functions, program, python, works_of

from grader.similarity.findings import findings_of
from grader.similarity.ranking import connected, rank
from grader.similarity.sources import sources_of
from grader.similarity.tokens import Provided, Source, shapes, tokens_of

CLASS = [program(seed) for seed in range(30)]
RENAMED = functions(0, names="wxyz")
DISGUISES = {
    "none": CLASS[0],
    "renamed": "".join(RENAMED),
    "layout": CLASS[0].replace(" = ", "= \\\n ").replace("):", '):  # Mine.\n    """Mine."""\n'),
    "reordered": "".join(reversed(RENAMED)),
    "padded": re.sub(r"(?m)^(?= )", lambda at: f"    spare{at.start()} = 0\n", CLASS[0]),
    "dead branch": "".join(RENAMED).replace("    return", "    if False: print(w)\n    return"),
    "does not parse": CLASS[0].replace("):", "(", 2) + '"unclosed \0',
}


def found(texts, template=""):
    return findings_of(rank(works_of(texts), Provided(python(template))))


def pairs(findings):
    return [(pair.first, pair.second) for pair in findings.listed]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_is_the_only_pair_listed(disguise):
    findings = found([*CLASS, DISGUISES[disguise]])
    assert pairs(findings) == [(0, 30)] and findings.listed[0].score > 0.7


def test_c_is_the_same_under_other_names_braces_comments_and_messages():
    one = 'int f(int n) { // "sum\n for (int i = 0; i < n; i++) puts("a // b"); }'
    other = 'int g(int m)\n{\n/* it\'s\n mine */ for(int k=0;k<m;k++) { puts("\\""); }\n} /* open'
    first, second, third = (
        shapes(tokens_of([Source("a.c", "c", text)]), 8)
        for text in (one, other, one.replace("i < n", "n < i"))
    )
    assert first == second != third


def test_three_identical_submissions_are_found_in_a_class_of_three():
    findings = found([program(0, count=2)] * 3)
    assert pairs(findings) == [(0, 1), (0, 2), (1, 2)] and findings.clusters == [[0, 1, 2]]


@pytest.mark.parametrize(
    "kept",
    [CLASS[0], "".join(RENAMED), "".join(functions(0)[::-2]), DISGUISES["layout"]],
    ids=["whole", "renamed", "in part", "laid out anew"],
)
def test_the_template_counts_for_nothing_even_if_only_two_students_keep_it(kept):
    texts = [kept + CLASS[1], kept + CLASS[2], kept, kept, *CLASS[3:]]
    assert (0, 1) in pairs(found(texts)) or (0, 2) in pairs(found(texts))
    ranking = rank(works_of(texts), Provided(python(CLASS[0])))
    assert ranking.pairs[0].score < 0.1 and not {2, 3} & set(ranking.weights)


def test_partners_are_no_pair_and_do_not_make_their_code_look_common():
    works = works_of([*CLASS, *[CLASS[0]] * 15])
    alone = rank(works[:31], Provided([])).pairs[0].score
    works[30:] = [work._replace(team=30) for work in works[30:]]
    close = [pair for pair in rank(works, Provided([])).pairs if pair.score > 0.3]
    assert {(pair.first, pair.score) for pair in close} == {(0, alone)}


def test_earlier_terms_are_compared_only_with_this_one():
    works = works_of([*CLASS, CLASS[0], program(99), program(99)])
    works[30:] = [work._replace(term="2025") for work in works[30:]]
    findings = findings_of(rank(works, Provided([])))
    assert pairs(findings) == [(0, 30)] and len(findings.closest) == 30


def test_a_short_task_says_little_and_lists_nobody_for_a_usual_answer():
    usual = (
        "def f(xs):\n    r = []\n    for x in xs:\n        if x not in r: r.append(x)\n    return r"
    )
    findings = found([usual] * 40 + ["def f(xs):\n    return list(dict.fromkeys(xs))"] * 20)
    assert findings.is_short and not findings.listed and not found(CLASS).is_short


def test_half_of_a_class_is_never_listed():
    findings = found(CLASS * 2)
    assert findings.is_crowded and (len(findings.standing_out), len(findings.listed)) == (30, 5)


def test_a_large_ring_is_one_cluster_and_does_not_hide_a_pair():
    findings = found([*map(program, range(100)), *[program(0)] * 29, program(1)])
    assert findings.clusters == [[0, *range(100, 129)]]
    assert (1, 129) in pairs(findings) and len(findings.listed) < 60


@pytest.mark.slow
def test_long_programs_are_sampled_and_only_a_few_pairs_are_scored():
    texts = [program(seed, count=30) for seed in (*range(40), 0)]
    ranking = rank(works_of(texts), Provided([]))
    assert ranking.pairs[0][1:] == (0, 40) and ranking.pairs[0].score > 0.9
    assert len(ranking.pairs) <= 10 * len(texts)


def test_a_scrap_of_code_among_long_programs_does_not_stand_out():
    texts = [program(seed, count=100) for seed in range(5)]
    scraps = texts[0].split("\n")[1:5]
    assert not found([*texts, *(f"{line} + a + b" for line in scraps)]).listed


def test_groups_with_a_member_in_common_are_joined():
    assert sorted(map(sorted, connected(["ab", "cd", "", "e", "dbca"]))) == [list("abcd"), ["e"]]


def test_a_file_too_long_to_show_is_known_to_be_cut():
    (source,), is_whole = sources_of({"work.py": b"x = 1\n" * 5000})
    assert source.text.count("x") == 3000 and not is_whole
