from work import total


def test_canary_in_name():
    """The canary in a title"""
    print("canary in the check's own output")
    assert total({5: "canary in an argument"}) == 5, "canary in a message"
