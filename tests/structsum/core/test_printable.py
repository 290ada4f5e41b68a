from structsum.core.printable import printable


def test_nothing_that_a_terminal_obeys_is_left():
    assert printable("a\x1b[2J\r\n\x9b\u202e\udce9") == r"a\x1b[2J\r\n\x9b\u202e\udce9"


def test_text_in_any_script_is_left_alone():
    text = "Café, 東京, می\u200cروم, 👩\u200d💻 C:\\new"
    assert printable(text) == text
