import pytest

from jobrec.errors import JobrecError
from jobrec.settings import Settings, load_settings


def test_a_board_needs_no_file(tmp_path):
    assert load_settings(tmp_path) == Settings()


def test_a_file_as_notepad_saves_it(tmp_path):
    text = '\ufefftimezone = "asia/tokyo"  # 東京\r\n\ttop_k = "50"\r\n[input.events]\r\npath = \'logs\\a.csv\''
    (tmp_path / "jobrec.toml").write_bytes(text.encode())
    settings = load_settings(tmp_path)
    assert (settings.timezone, settings.top_k, settings.input.events.path) == ("Asia/Tokyo", 50, ("logs\\a.csv",))
    assert Settings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topk = 5", "topk is not a setting. Did you mean top_k?"),
        ('TimeZone = "UTC"', "Did you mean timezone?"),
        ('[input.evnts]\npath = "a"', "input.evnts is not a setting. Did you mean events?"),
        ("[input.events]\ntop_k = 5", "It belongs above the first [section]."),
        ('encoding = "cp932"', "It belongs under [input]."),
        ('input = "logs"', "input is a section"),
        ("top_k = 0", "top_k: Input should be greater than or equal to 1."),
        ('timezone = "JST"', "timezone: 'JST' is not a time zone"),
        ('input.encoding = "ansi-ish"', "is not an encoding"),
        ('input.date_format = "DD/MM/YYYY"', "write it like '%d/%m/%Y %H:%M'"),
        ('input.event_names.click = "viewed"', "'view', 'favorite', 'apply', 'dismiss' or 'ignore'"),
        ('[input.jobs]\npath = "a"\npostgres = "select 1"', "postgres goes with neither"),
        ("top_k = 5\ntimezone = Asia/Tokyo\n", "line 2, column 12). Put text in quotes"),
        ("timezone = “UTC”", "Use straight quotes"),
        ('encoder = "C:\\Users\\me"', "in single quotes"),
        ('input.events.path = "logs\\new.csv"', "in single quotes"),
        ("keep.work = True", "in lower case"),
        ("top_k\xa0= 5", "no-break"),
        ("top_k: 5", 'Write key = "value"'),
        ("top_k = 5".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_is_explained(tmp_path, text, message):
    (tmp_path / "jobrec.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(JobrecError, match=r"jobrec\.toml") as failure:
        load_settings(tmp_path)
    assert message in str(failure.value)


def test_a_misnamed_file_is_not_passed_over(tmp_path):
    (tmp_path / "jobrec.toml.txt").write_text("top_k = 5")
    with pytest.raises(JobrecError, match=r"named exactly jobrec\.toml"):
        load_settings(tmp_path)


@pytest.mark.parametrize("signals", ["jme,trend", "[jme, trend]", '["jme", "trend"]'])
def test_overrides_join_the_file(tmp_path, signals):
    (tmp_path / "jobrec.toml").write_text('top_k = 0\n[input]\nencoding = "cp932"')
    overrides = ["top_k = 7", f"signals={signals}", "input.max_rejected_share=0.5", "encoder=2024", "keep.work=true"]
    settings = load_settings(tmp_path, overrides)
    assert (settings.top_k, settings.signals, settings.encoder) == (7, ("jme", "trend"), "2024")
    assert (settings.input.encoding, settings.input.max_rejected_share, settings.keep.work) == ("cp932", 0.5, True)


@pytest.mark.parametrize(("override", "message"), [("top_k", "KEY=VALUE"), ("topk=1", "top_k"), ("top_k.x=1", "top_k")])
def test_a_wrong_override_is_explained(tmp_path, override, message):
    with pytest.raises(JobrecError, match=f"(?s)--set.*{message}"):
        load_settings(tmp_path, [override])
