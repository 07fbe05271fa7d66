"""The browser's store of parts, against a server that gives scripted answers."""

_FETCH = """async ([module, answers, retrying]) => {
    const events = [];
    const store = new (await import(module)).PartStore(async keys => {
        events.push(`ask ${keys}`);
        const answer = answers.shift();
        if (answer === 'fault') throw new Error('lost');
        return answer?.map(key => ({key}));
    });
    const report = retrying ? fault => fault && events.push(fault) : undefined;
    await store.fetch(['a', 'b', 'a', null], () => events.push(`have ${[...store.keys()]}`), {report});
    return events;
}"""


def test_it_asks_for_the_rest_before_it_announces_an_arrival(in_node):
    events = in_node(_FETCH, "store.js", [[], ["a"], ["b"]], False)
    assert events == ["ask a,b", "ask a,b", "ask b", "have a", "have a,b"]


def test_it_stops_when_the_servers_board_has_moved_on(in_node):
    assert in_node(_FETCH, "store.js", [None], True) == ["ask a,b"]


def test_a_failed_request_is_made_again_only_if_the_fault_is_reported(in_node):
    answers = ["fault", ["a", "b"]]
    assert in_node(_FETCH, "store.js", answers, False) == ["ask a,b"]
    assert in_node(_FETCH, "store.js", answers, True) == ["ask a,b", "lost", "ask a,b", "have a,b"]
